import { useState } from "react";
import { useAll } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { useFormat } from "@/i18n/format";
import { includesTyped } from "@/lib/includes";
import { SearchInput } from "@/ui/Input";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Screen";
import { Table } from "@/ui/Table";
import { useDialog } from "@/ui/useDialog";
import { FactsDialog } from "./FactsDialog";
import { useMessages } from "./messages";

/** The providers' models with their sizes and prices, which an admin can correct. */
export function Catalogue() {
  const t = useMessages();
  const common = useCommon();
  const format = useFormat();
  const dialog = useDialog();
  const [typed, setTyped] = useState("");
  const models = useAll("model.list", {});
  if (models.data?.length === 0) return null;

  const matching = { ...models, data: models.data?.filter(({ id }) => includesTyped(typed, id)) };
  return (
    <Section title={t.catalogue} description={t.catalogueHint}>
      <SearchInput
        label={t.filter}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <Loaded query={matching} empty={<p className="text-muted">{common.noMatches}</p>}>
        {(items) => (
          <Table label={t.catalogue} columns={[t.model, t.window, t.inputPrice, t.outputPrice]}>
            {items.map((model) => (
              <tr key={model.id} className="whitespace-nowrap tabular-nums">
                <td>
                  <button
                    type="button"
                    className="link"
                    aria-label={t.editFacts(model.id)}
                    onClick={() =>
                      dialog.show(<FactsDialog model={model} onClose={dialog.close} />)
                    }
                  >
                    {model.id}
                  </button>
                </td>
                <td>{model.window ? format.number(model.window) : common.unknown}</td>
                <td>{format.money(model.price?.input)}</td>
                <td>{format.money(model.price?.output)}</td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
      {dialog.element}
    </Section>
  );
}

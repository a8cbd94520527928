import { ScrollText } from "lucide-react";
import type { Item } from "@/api/actions";
import { useAll, usePages } from "@/api/hooks";
import { CapabilityLink } from "@/features/capabilities/CapabilityLink";
import { usePrincipalOptions } from "@/features/members/usePrincipalOptions";
import { useFormat } from "@/i18n/format";
import { useFields } from "@/lib/useFields";
import { Empty } from "@/ui/Empty";
import { Field } from "@/ui/Field";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { SinglePicker, type Option } from "@/ui/Picker";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { StatusBadge } from "@/ui/Status";
import { Table } from "@/ui/Table";
import { useMessages } from "./messages";

export default function AuditScreen() {
  const t = useMessages();
  const filters = useFields({ person: "", agent: "", capability: "" });
  const records = usePages("audit.list", filters.values);
  const people = usePrincipalOptions("person");
  const agents = usePrincipalOptions("agent");
  const actions = useAll("capability.list", { types: ["action"] }).data ?? [];

  const filter = (name: keyof typeof filters.values, options: Option[]) => (
    <Field label={t[name]}>
      <SinglePicker options={[{ value: "", label: t.any }, ...options]} {...filters.value(name)} />
    </Field>
  );

  return (
    <Screen>
      <ScreenHeader title={t.audit} description={t.auditHint} />
      <div className="grid grid-cols-3 gap-3">
        {filter("person", people)}
        {filter("agent", agents)}
        {filter(
          "capability",
          actions.map(({ id, name }) => ({ value: id, label: name, hint: id })),
        )}
      </div>
      <Loaded
        query={records}
        empty={<Empty icon={ScrollText} title={t.nothing} hint={t.nothingHint} />}
      >
        {(items) => (
          <Table label={t.audit} columns={[t.when, t.person, t.agent, t.capability, t.outcome]}>
            {items.map((record) => (
              <Record key={record.id} record={record} />
            ))}
          </Table>
        )}
      </Loaded>
      <LoadMore query={records} />
    </Screen>
  );
}

function Record({ record }: { record: Item<"audit.list"> }) {
  const format = useFormat();
  const agents = record.chain.slice(1).map(({ name }) => name);
  return (
    <tr className="whitespace-nowrap">
      <td className="text-muted tabular-nums">{format.dateTime(record.createdAt)}</td>
      <td>{record.person.name}</td>
      <td>{agents.join(" → ") || "–"}</td>
      <td>
        <CapabilityLink id={record.capability} />
      </td>
      <td>
        <StatusBadge status={record.status} />
        {record.errorCode && <div className="font-mono text-xs text-muted">{record.errorCode}</div>}
      </td>
    </tr>
  );
}

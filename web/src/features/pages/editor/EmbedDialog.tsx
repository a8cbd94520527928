import type { Editor } from "@tiptap/core";
import { useAll } from "@/api/hooks";
import { useFields } from "@/lib/useFields";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { labelOf, SinglePicker } from "@/ui/Picker";
import { embedAddress } from "../addresses";
import { useMessages } from "../messages";

/** Picks a table, and one of its views, to show at the caret. */
export function EmbedDialog({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  const t = useMessages();
  const form = useFields({ table: "", view: "" });
  const { table, view } = form.values;
  const tables = useAll("resource.list", { kinds: ["table"] });
  const views = useAll("table.view.list", { table }, { enabled: !!table }).data ?? [];
  const tableOptions = tables.data?.map(({ id, title }) => ({ value: id, label: title })) ?? [];
  const viewOptions = views.map(({ id = "", name }) => ({ value: id, label: name }));

  function insert() {
    const attrs = {
      href: embedAddress(table, view || undefined),
      title: labelOf(tableOptions, table),
    };
    editor.chain().focus().insertContent({ type: "embed", attrs }).run();
    onClose();
  }

  return (
    <FormDialog
      title={t.embed}
      description={t.embedHint}
      submit={t.insert}
      disabled={!table}
      change={{ isPending: false, error: tables.error }}
      onSubmit={insert}
      onClose={onClose}
    >
      <Field label={t.blocks.table}>
        <SinglePicker
          options={tableOptions}
          value={table}
          onChange={(table) => {
            form.set("table", table);
            form.set("view", "");
          }}
        />
      </Field>
      {views.length > 0 && (
        <Field label={t.view}>
          <SinglePicker options={viewOptions} placeholder={t.allRows} {...form.value("view")} />
        </Field>
      )}
    </FormDialog>
  );
}

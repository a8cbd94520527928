import { Field } from "@/ui/Field";
import { MultiPicker } from "@/ui/Picker";
import { useMessages } from "../messages";
import type { ColumnType } from "../model";

/** Picks, by name, the columns that identify a row. */
export function KeyField(props: {
  columns: { name: string; type: ColumnType }[];
  value: string[];
  onChange: (key: string[]) => void;
}) {
  const t = useMessages();
  const options = props.columns
    .filter(({ name, type }) => name && type !== "formula" && type !== "multiselect")
    .map(({ name }) => ({ value: name, label: name }));
  return (
    <Field label={t.key} hint={t.keyHint}>
      <MultiPicker
        options={options}
        placeholder={t.noKey}
        value={props.value}
        onChange={props.onChange}
      />
    </Field>
  );
}

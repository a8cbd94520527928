import { ArrowUp, X } from "lucide-react";
import type { Schema } from "@/features/forms/schema";
import { useCommon } from "@/i18n/common";
import { IconButton } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Field } from "@/ui/Field";
import { Input, Select } from "@/ui/Input";
import { MultiPicker } from "@/ui/Picker";
import { kindOf, kinds, type FormField, type Kind } from "./fields";
import { useMessages } from "./messages";

/** One field in the form builder. */
export function FieldCard(props: {
  field: FormField;
  position: number;
  onChange: (field: FormField) => void;
  onRemove: () => void;
  onRaise: () => void;
}) {
  const { field, position, onChange } = props;
  const t = useMessages();
  const common = useCommon();
  const { name, schema } = field;
  const { title = name, description } = schema;
  const kind = kindOf(schema);
  const amend = (change: Schema) => onChange({ ...field, schema: { ...schema, ...change } });
  const rename = (typed: string) =>
    onChange({
      ...field,
      name: typed,
      schema: { ...schema, title: title === name ? typed : title },
    });

  return (
    <div role="group" aria-label={t.field(position)} className="flex flex-col gap-2 card p-3">
      <div className="grid grid-cols-2 gap-2">
        <Input
          aria-label={common.name}
          placeholder={common.name}
          value={name}
          onChange={({ target }) => rename(target.value)}
        />
        <Select
          aria-label={t.kind}
          options={kind ? t.kinds : { "": t.otherKind, ...t.kinds }}
          value={kind ?? ""}
          onChange={({ target }) =>
            onChange({ ...field, schema: { title, description, ...kinds[target.value as Kind] } })
          }
        />
      </div>
      {kind === "choice" && (
        <Field label={t.choices}>
          <MultiPicker
            allowTyped
            options={[]}
            value={schema.enum?.map(String) ?? []}
            onChange={(choices) => amend({ enum: choices })}
          />
        </Field>
      )}
      <div className="flex items-center gap-2 whitespace-nowrap">
        <Input
          aria-label={t.hint}
          placeholder={t.hint}
          value={description ?? ""}
          onChange={({ target }) => amend({ description: target.value || undefined })}
        />
        <Checkbox
          label={t.required}
          value={field.required}
          onChange={(required) => onChange({ ...field, required })}
        />
        <IconButton
          icon={ArrowUp}
          label={t.raise(name)}
          disabled={position === 1}
          onClick={props.onRaise}
        />
        <IconButton icon={X} label={common.removeNamed(name)} onClick={props.onRemove} />
      </div>
    </div>
  );
}

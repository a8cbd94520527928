import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { useCommon } from "@/i18n/common";
import { Button, IconButton } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { useMessages } from "./messages";
import { controlFor, fieldsOf, isBlank, labelOf, toDraft, type Draft } from "./schema";
import { SchemaInput, type InputProps } from "./SchemaInput";

/** The fields of one object. One that may be left out asks for nothing until it is begun. */
export function SchemaFields({ schema, draft, required, onChange }: InputProps) {
  const values = typeof draft === "object" && !Array.isArray(draft) ? draft : {};
  const needed = required || !isBlank(draft);
  return fieldsOf(schema).map(([name, field]) => (
    <SchemaField
      key={name}
      label={labelOf(name, field)}
      schema={field}
      draft={values[name] ?? toDraft(field)}
      required={needed && (schema.required?.includes(name) ?? false)}
      onChange={(value) => onChange({ ...values, [name]: value })}
    />
  ));
}

function SchemaField({ label, ...input }: InputProps & { label: string }) {
  const t = useMessages();
  const { schema, draft, required, onChange } = input;
  const control = controlFor(schema);
  const how = control === "lines" ? t.onePerLine : control === "json" && t.asJson;
  const hint = [schema.description, how].filter(Boolean).join(" ");

  if (control === "check") {
    return (
      <label className="flex items-start gap-2.5">
        <input
          type="checkbox"
          className="mt-0.5 size-4 accent-primary"
          checked={draft === true}
          onChange={({ target }) => onChange(target.checked)}
        />
        <span>
          <span className="font-medium">{label}</span>
          {hint && <span className="block text-xs text-muted">{hint}</span>}
        </span>
      </label>
    );
  }
  if (control === "group" || control === "groups") {
    return (
      <Group label={label} hint={hint}>
        {control === "group" ? <SchemaFields {...input} /> : <Repeated label={label} {...input} />}
      </Group>
    );
  }
  return (
    <Field label={required || schema.default !== undefined ? label : t.optional(label)} hint={hint}>
      <SchemaInput {...input} />
    </Field>
  );
}

function Group(props: { label: string; hint?: string; children: ReactNode }) {
  return (
    <fieldset className="flex min-w-0 flex-col gap-4 rounded-lg border p-3.5">
      <legend className="px-1 font-medium">{props.label}</legend>
      {props.hint && <p className="-mt-2 text-xs text-muted">{props.hint}</p>}
      {props.children}
    </fieldset>
  );
}

function Repeated({ label, schema, draft, onChange }: InputProps & { label: string }) {
  const t = useMessages();
  const common = useCommon();
  const item = schema.items ?? {};
  const items: Draft[] = Array.isArray(draft) ? draft : [];
  return (
    <>
      {items.map((one, index) => (
        <Group key={index} label={`${label} ${index + 1}`}>
          <SchemaFields
            schema={item}
            draft={one}
            required
            onChange={(value) => onChange(items.map((old, at) => (at === index ? value : old)))}
          />
          <IconButton
            icon={X}
            label={common.removeNamed(`${label} ${index + 1}`)}
            className="self-end"
            onClick={() => onChange(items.filter((_, at) => at !== index))}
          />
        </Group>
      ))}
      <Button
        icon={Plus}
        className="self-start"
        onClick={() => onChange([...items, toDraft(item)])}
      >
        {t.addTo(label)}
      </Button>
    </>
  );
}

import { useState, type ReactNode } from "react";
import { isRecord } from "@/lib/json";
import { Form } from "@/ui/Form";
import { fromDraft, toDraft, type Schema } from "./schema";
import { SchemaFields } from "./SchemaFields";

/** A form for any object that a JSON Schema describes. Its children follow the fields, and submit it. */
export function SchemaForm(props: {
  schema: unknown;
  /** What the fields start with, in place of the schema's defaults. */
  initial?: unknown;
  onSubmit: (value: unknown) => void;
  children: ReactNode;
}) {
  const given: Schema = isRecord(props.schema) ? props.schema : {};
  const schema = { properties: {}, ...given, type: "object" };
  const [draft, setDraft] = useState(() => toDraft(schema, props.initial));
  return (
    <Form onSubmit={() => props.onSubmit(fromDraft(schema, draft, true))}>
      <SchemaFields schema={schema} draft={draft} required onChange={setDraft} />
      {props.children}
    </Form>
  );
}

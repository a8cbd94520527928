import type { Agent } from "@/api/types";
import { usePrincipalOptions } from "@/features/members/usePrincipalOptions";
import { Field } from "@/ui/Field";
import { Select } from "@/ui/Input";
import { MultiPicker } from "@/ui/Picker";
import { Section } from "@/ui/Screen";
import { useMessages } from "./messages";

type Requests = NonNullable<Agent["requests"]>;

/** Who may send a specialist requests, and whether its owners check what it answers. */
export function RequestFields(props: { value: Requests; onChange: (value: Requests) => void }) {
  const { value, onChange } = props;
  const t = useMessages();
  const senders = usePrincipalOptions("group", "person");
  return (
    <Section title={t.requests} description={t.requestsHint}>
      <div className="flex flex-col gap-4">
        <Field label={t.senders} hint={t.sendersHint}>
          <MultiPicker
            options={senders}
            placeholder={t.nobody}
            value={value.from}
            onChange={(from) => onChange({ ...value, from })}
          />
        </Field>
        <Field label={t.replies} hint={t.repliesHint}>
          <Select
            options={t.reviews}
            value={value.review ? "reviewed" : "direct"}
            onChange={({ target }) => onChange({ ...value, review: target.value === "reviewed" })}
          />
        </Field>
      </div>
    </Section>
  );
}

import { useNavigate } from "@tanstack/react-router";
import { Pencil, Scale } from "lucide-react";
import { useState } from "react";
import { call, type Output } from "@/api/actions";
import { useChange } from "@/api/hooks";
import { useMe } from "@/api/me";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { Button } from "@/ui/Button";
import { Card } from "@/ui/Card";
import { Field } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Textarea } from "@/ui/Input";
import { Markdown } from "@/ui/Markdown";
import { History } from "./History";
import { useMessages } from "./messages";
import { SaveFields } from "./SaveFields";
import { useScopeName } from "./scopes";

type Inheritance = Output<"rules.get">;

/** A scope's rules to read and edit, after those that it inherits. */
export function Rules({ rules }: { rules: Inheritance }) {
  const t = useMessages();
  const common = useCommon();
  const scopeName = useScopeName();
  const isMember = useMe().role !== "guest";
  const [editing, setEditing] = useState(false);
  const edit = (
    <Button icon={Pencil} className="text-ink" onClick={() => setEditing(true)}>
      {rules.mayChange ? common.edit : t.suggest}
    </Button>
  );
  return (
    <>
      {rules.inherited
        .filter(({ text }) => text)
        .map(({ scope, text }) => (
          <Card key={scope.id} icon={Scale} title={t.rulesOf(scopeName(scope))}>
            <Markdown text={text} />
          </Card>
        ))}
      <Card
        icon={Scale}
        title={t.rulesOf(scopeName(rules.scope))}
        aside={isMember && !editing && edit}
      >
        {editing && <RulesForm rules={rules} onClose={() => setEditing(false)} />}
        {!editing && rules.text && <Markdown text={rules.text} />}
        {!editing && !rules.text && <p className="text-muted">{t.noRules}</p>}
      </Card>
      {isMember && rules.id && (
        <History id={rules.id} newest={rules.revision} mayChange={rules.mayChange} />
      )}
    </>
  );
}

function RulesForm({ rules, onClose }: { rules: Inheritance; onClose: () => void }) {
  const common = useCommon();
  const navigate = useNavigate();
  const { mayChange } = rules;
  // The base is kept from the start, so that someone else's save is a conflict.
  const fields = useFields({ text: rules.text, baseRevision: rules.revision, note: "" });
  const submit = useChange(
    async () => {
      const { note, ...draft } = { ...fields.values, scope: rules.scope.id };
      return mayChange
        ? call("rules.save", { ...draft, note })
        : call("rules.propose", { ...draft, reason: note });
    },
    ({ id }) => (mayChange ? onClose() : navigate({ to: "/skills/proposals/$id", params: { id } })),
  );
  return (
    <Form onSubmit={() => submit.mutate()}>
      <Field label="AGENTS.md">
        <Textarea autoFocus className="min-h-40 font-mono" {...fields.text("text")} />
      </Field>
      <SaveFields
        mayChange={mayChange}
        note={fields.text("note")}
        change={submit}
        cancel={<Button onClick={onClose}>{common.cancel}</Button>}
      />
    </Form>
  );
}

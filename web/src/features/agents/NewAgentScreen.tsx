import { useNavigate } from "@tanstack/react-router";
import { useAction } from "@/api/hooks";
import type { Agent } from "@/api/types";
import { useFields } from "@/lib/useFields";
import { Field } from "@/ui/Field";
import { Select } from "@/ui/Input";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { AgentForm } from "./AgentForm";
import { useMessages } from "./messages";

export default function NewAgentScreen() {
  const t = useMessages();
  const navigate = useNavigate();
  const fixed = useFields<Pick<Agent, "access">>({ access: "asker" });
  const create = useAction("agent.create", ({ id }) =>
    navigate({ to: "/agents/$id", params: { id } }),
  );

  return (
    <Screen narrow>
      <ScreenHeader title={t.newAgent} back={{ label: t.agents, link: { to: "/agents" } }} />
      <AgentForm change={create} onSubmit={(draft) => create.mutate({ ...draft, ...fixed.values })}>
        <Field label={t.access} hint={t.accessHints[fixed.values.access]}>
          <Select options={t.accesses} {...fixed.text("access")} />
        </Field>
      </AgentForm>
    </Screen>
  );
}

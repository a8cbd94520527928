import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { useAction } from "@/api/hooks";
import type { Agent } from "@/api/types";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { AccessChoice } from "./AccessChoice";
import { AgentForm } from "./AgentForm";
import { useMessages } from "./messages";

export default function NewAgentScreen() {
  const t = useMessages();
  const navigate = useNavigate();
  const [access, setAccess] = useState<Agent["access"]>("asker");
  const create = useAction("agent.create", ({ id }) =>
    navigate({ to: "/agents/$id", params: { id } }),
  );

  return (
    <Screen narrow>
      <ScreenHeader title={t.newAgent} back={{ label: t.agents, link: { to: "/agents" } }} />
      <AgentForm
        takesRequests={access === "own"}
        change={create}
        onSubmit={(draft) => create.mutate({ ...draft, access })}
      >
        <AccessChoice value={access} onChange={setAccess} />
      </AgentForm>
    </Screen>
  );
}

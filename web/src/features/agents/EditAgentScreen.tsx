import { linkOptions, useNavigate, useParams } from "@tanstack/react-router";
import { useAction, useRead } from "@/api/hooks";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { AgentForm } from "./AgentForm";
import { useMessages } from "./messages";

export default function EditAgentScreen() {
  const t = useMessages();
  const navigate = useNavigate();
  const { id } = useParams({ from: "/app/agents/$id/edit" });
  const link = linkOptions({ to: "/agents/$id", params: { id } });
  const query = useRead("agent.get", { id });
  const update = useAction("agent.update", () => navigate(link));

  return (
    <Screen narrow>
      <Loaded query={query}>
        {(agent) => (
          <>
            <ScreenHeader title={t.editAgent(agent.name)} back={{ label: agent.name, link }} />
            <AgentForm
              agent={agent}
              takesRequests={agent.access === "own" && agent.role === "owner"}
              change={update}
              onSubmit={(draft) => update.mutate({ id, ...draft })}
            />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

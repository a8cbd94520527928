import { useParams } from "@tanstack/react-router";
import { useRead } from "@/api/hooks";
import { GoalBox } from "@/features/goals/GoalBox";
import { RecentGoals } from "@/features/goals/GoalList";
import { ReceivedRequests } from "@/features/requests/ReceivedRequests";
import { AgentRules } from "@/features/skills/AgentRules";
import { useFormat } from "@/i18n/format";
import { Stat, Stats } from "@/ui/Facts";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { Screen, ScreenHeader, Section } from "@/ui/Screen";
import { AgentActions } from "./AgentActions";
import { AgentProfile } from "./AgentProfile";
import { Archive } from "./Archive";
import { useMessages } from "./messages";

export default function AgentScreen() {
  const t = useMessages();
  const { id } = useParams({ from: "/app/agents/$id" });
  const query = useRead("agent.get", { id });
  return (
    <Screen>
      <Loaded query={query}>
        {(agent) => (
          <>
            <ScreenHeader
              title={agent.name}
              description={agent.description}
              back={{ label: t.agents, link: { to: "/agents" } }}
              actions={<AgentActions agent={agent} />}
            />
            {agent.active ? <GoalBox agent={id} /> : <Notice tone="neutral" title={t.inactive} />}
            {agent.archive && <Archive id={agent.archive} />}
            {agent.access === "own" && agent.role === "owner" && <ReceivedRequests agent={id} />}
            <Section title={t.recent}>
              <Usage id={id} />
              <RecentGoals agent={id} />
            </Section>
            <AgentProfile agent={agent} />
            <AgentRules agent={id} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Usage({ id }: { id: string }) {
  const t = useMessages();
  const format = useFormat();
  const usage = useRead("agent.usage", { id }).data;
  if (!usage?.goals) return null;
  return (
    <Stats>
      <Stat label={t.goals}>{format.number(usage.goals)}</Stat>
      <Stat label={t.tokens}>{format.number(usage.tokens)}</Stat>
      <Stat label={t.cost}>{format.money(usage.cost.usd)}</Stat>
    </Stats>
  );
}

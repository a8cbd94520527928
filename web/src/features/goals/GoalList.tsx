import { Target } from "lucide-react";
import { useRead } from "@/api/hooks";
import type { Goal } from "@/api/types";
import { Badge } from "@/ui/Badge";
import { Empty } from "@/ui/Empty";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { StatusIcon } from "@/ui/Status";
import { Time } from "@/ui/Time";
import { useMessages } from "./messages";

export function GoalList({ goals }: { goals: Goal[] }) {
  const t = useMessages();
  return (
    <List>
      {goals.map((goal) => (
        <Row
          key={goal.id}
          link={{ to: "/goals/$id", params: { id: goal.id } }}
          icon={<StatusIcon status={goal.status} />}
          title={goal.description}
        >
          {goal.waitingFor && (
            <span className="max-sm:hidden">
              <Badge tone="warning">{t.waitingFor[goal.waitingFor]}</Badge>
            </span>
          )}
          <span className="hidden sm:inline">{goal.agent.name} ·</span>
          <Time at={goal.createdAt} />
        </Row>
      ))}
    </List>
  );
}

export function RecentGoals({ agent }: { agent?: string }) {
  const recent = useRead("goal.list", { agent, limit: 6 });
  return (
    <Loaded query={recent}>
      {({ items }) => (items.length > 0 ? <GoalList goals={items} /> : <NoGoals />)}
    </Loaded>
  );
}

export function NoGoals() {
  const t = useMessages();
  return <Empty icon={Target} title={t.noGoals} hint={t.noGoalsHint} />;
}

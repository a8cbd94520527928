import { Link } from "@tanstack/react-router";
import { ShieldCheck } from "lucide-react";
import { useRead } from "@/api/hooks";
import type { Approval } from "@/api/types";
import { CapabilityLink } from "@/features/capabilities/CapabilityLink";
import { toNames } from "@/features/comments/mentions";
import { originOf } from "@/features/goals/origin";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Panel } from "@/ui/DataPanel";
import { DataView } from "@/ui/DataView";
import { Fact, Facts } from "@/ui/Facts";
import { Notice } from "@/ui/Notice";
import { Time } from "@/ui/Time";
import { Decision } from "./Decision";
import { useMessages } from "./messages";
import { Reasons } from "./Reasons";

const statusTones = { approved: "success", declined: "danger", cancelled: "neutral" } as const;

export function ApprovalCard({
  approval,
  insideGoal,
}: {
  approval: Approval;
  insideGoal?: boolean;
}) {
  const t = useMessages();
  const { status, agent, asker } = approval;
  const aside = (
    <>
      <Time at={approval.createdAt} />
      {status !== "pending" && <Badge tone={statusTones[status]}>{t.statuses[status]}</Badge>}
    </>
  );

  return (
    <Card icon={ShieldCheck} title={approval.name} urgent={status === "pending"} aside={aside}>
      <Facts>
        <Fact label={t.from}>{agent ? t.requestedBy(agent.name, asker.name) : asker.name}</Fact>
        {approval.runId && !insideGoal && <GoalFact runId={approval.runId} />}
        <Fact label={t.capability}>
          <CapabilityLink id={approval.capability} />
        </Fact>
        <Fact label={t.why}>
          <Reasons reasons={approval.reasons} />
        </Fact>
        <Fact label={t.decidedBy}>{approval.decidedBy?.name}</Fact>
        <Fact label={t.decisionNote}>{approval.note}</Fact>
      </Facts>
      {approval.hidden ? (
        <Notice tone="neutral" title={t.hidden} />
      ) : (
        // Nothing may be scrolled out of sight in what a person is about to approve.
        <Panel title={t.input} whole={status === "pending"}>
          <DataView
            value={approval.input}
            names={new Map(Object.entries(approval.titles))}
            complete
          />
        </Panel>
      )}
      {status === "pending" && <Decision approval={approval} />}
    </Card>
  );
}

/** Links to the goal behind a request. An approver who is not its asker cannot read it, and gets nothing. */
function GoalFact({ runId }: { runId: string }) {
  const t = useMessages();
  const id = useRead("run.get", { id: runId }).data?.goalId ?? "";
  const goal = useRead("goal.get", { id }, { enabled: id !== "" }).data;
  if (!goal) return null;
  return (
    <Fact label={t.goal}>
      <Link
        {...(originOf(goal) ?? { to: "/goals/$id", params: { id } })}
        className="line-clamp-2 link"
      >
        {toNames(goal.description).text}
      </Link>
    </Fact>
  );
}

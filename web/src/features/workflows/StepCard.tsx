import { Link } from "@tanstack/react-router";
import { Workflow } from "lucide-react";
import { CapabilityLink } from "@/features/capabilities/CapabilityLink";
import { useFormat } from "@/i18n/format";
import { Badge, Code } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { DataPanel } from "@/ui/DataPanel";
import { Fact, Facts } from "@/ui/Facts";
import { ErrorNotice } from "@/ui/Notice";
import { StatusBadge } from "@/ui/Status";
import { Duration } from "@/ui/Time";
import type { GraphStep } from "./Graph";
import { useMessages } from "./messages";

/** What one step does and, in a run, how it went. */
export function StepCard({ step }: { step: GraphStep }) {
  const t = useMessages();
  const format = useFormat();
  const { action, status, startedAt, endedAt, dueAt, tries = 0 } = step;
  return (
    <Card icon={Workflow} title={step.title} aside={status && <StatusBadge status={status} />}>
      <Facts>
        <Fact label={t.kinds[step.kind]}>
          {action ? <CapabilityLink id={action} /> : <Code>{step.wait ?? step.id}</Code>}{" "}
          {step.outside && <Badge tone="warning">{t.outside}</Badge>}
        </Fact>
        <Fact label={t.condition}>{step.if && <Code>{step.if}</Code>}</Fact>
        <Fact label={t.forEach}>{step.forEach && <Code>{step.forEach}</Code>}</Fact>
        <Fact label={t.tries}>{tries > 1 ? tries : undefined}</Fact>
        <Fact label={t.until}>{dueAt && format.dateTime(dueAt)}</Fact>
        <Fact label={t.took}>
          {startedAt && endedAt && <Duration from={startedAt} to={endedAt} />}
        </Fact>
      </Facts>
      <ErrorNotice error={step.error} />
      <DataPanel title={t.output} value={step.output} />
      <TaskLink capability={step.forEach ? "batch.run" : action} task={step.taskId} />
    </Card>
  );
}

/** Leads to the screen of a task that is a batch or a workflow's run. */
export function TaskLink({ capability, task }: { capability?: string; task?: string }) {
  const t = useMessages();
  const isBatch = capability === "batch.run";
  if (!task || (!isBatch && capability !== "workflow.run")) return null;
  return (
    <Link
      to={isBatch ? "/batches/$id" : "/workflow-runs/$id"}
      params={{ id: task }}
      className="self-start link"
    >
      {isBatch ? t.openBatch : t.openRun}
    </Link>
  );
}

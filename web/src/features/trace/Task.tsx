import { useRead } from "@/api/hooks";
import { useFormat } from "@/i18n/format";
import { Panel } from "@/ui/DataPanel";
import { Loaded } from "@/ui/Loaded";
import { Progress } from "@/ui/Progress";
import { useMessages } from "./messages";

export function TaskProgress({ id }: { id: string }) {
  const t = useMessages();
  const format = useFormat();
  const progress = useRead("task.get", { id }).data?.progress;
  if (!progress) return null;

  const { done, total, message } = progress;
  return (
    <div className="space-y-1.5">
      <Progress label={t.progress} done={done} total={total} />
      <div className="flex justify-between gap-4 text-xs text-muted">
        <span className="truncate">{message}</span>
        {total > 0 && (
          <span className="shrink-0 tabular-nums">
            {format.number(done)} / {format.number(total)}
          </span>
        )}
      </div>
    </div>
  );
}

export function TaskLogs({ id }: { id: string }) {
  const t = useMessages();
  const format = useFormat();
  const task = useRead("task.get", { id });
  return (
    <Loaded query={task}>
      {({ logs }) =>
        logs.length > 0 && (
          <Panel title={t.logs}>
            {logs.map((line, index) => (
              <p key={index} className="flex gap-3 font-mono text-xs leading-5">
                <time className="text-muted">{format.clock(line.at)}</time>
                <span className="wrap-anywhere">{line.message}</span>
              </p>
            ))}
          </Panel>
        )
      }
    </Loaded>
  );
}

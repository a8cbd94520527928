import type { Output } from "@/api/actions";
import { Badge } from "@/ui/Badge";
import { Diff } from "@/ui/Diff";
import { useMessages } from "./messages";

const tones = { added: "success", changed: "neutral", removed: "danger" } as const;

export function Changes({ changes }: { changes: Output<"skill.diff">["changes"] }) {
  const t = useMessages();
  return changes.map(({ path, status, diff }) => (
    <div key={path} className="overflow-hidden card">
      <div className="flex items-center justify-between gap-2 border-b px-3 py-2">
        <span className="font-mono text-xs wrap-anywhere">{path}</span>
        <Badge tone={tones[status]}>{t.fileStatus[status]}</Badge>
      </div>
      {diff ? <Diff diff={diff} /> : <p className="px-3 py-2 text-muted">{t.noDiff}</p>}
    </div>
  ));
}

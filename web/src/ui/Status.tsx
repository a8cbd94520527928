import {
  Circle,
  CircleCheck,
  CircleHelp,
  CircleMinus,
  CirclePause,
  CircleSlash,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import { useCommon } from "@/i18n/common";
import { labelFor } from "@/i18n/messages";
import { Badge } from "./Badge";
import { cn } from "./cn";
import { tones, type Tone } from "./tone";

interface Look {
  icon: LucideIcon;
  tone: Tone;
  motion?: string;
}

const working: Look = { icon: LoaderCircle, tone: "accent", motion: "animate-spin" };
const unknown: Look = { icon: CircleHelp, tone: "warning" };

/** Goals, steps, tasks and executions share these states, so they share one look. */
const looks: Record<string, Look> = {
  pending: { icon: Circle, tone: "neutral" },
  planning: working,
  executing: working,
  running: working,
  waiting: { icon: CirclePause, tone: "warning" },
  completed: { icon: CircleCheck, tone: "success" },
  failed: { icon: CircleX, tone: "danger" },
  skipped: { icon: CircleMinus, tone: "neutral" },
  cancelled: { icon: CircleSlash, tone: "neutral" },
};

export function StatusIcon({ status }: { status: string }) {
  const { icon: Icon, tone, motion } = looks[status] ?? unknown;
  return (
    <Icon
      role="img"
      aria-label={labelFor(useCommon().status, status)}
      className={cn(tones[tone], "bg-transparent", motion)}
    />
  );
}

export function StatusBadge({ status, label }: { status: string; label?: string }) {
  const common = useCommon();
  const { icon: Icon, tone, motion } = looks[status] ?? unknown;
  return (
    <Badge tone={tone}>
      <Icon className={cn("size-3", motion)} />
      {label ?? labelFor(common.status, status)}
    </Badge>
  );
}

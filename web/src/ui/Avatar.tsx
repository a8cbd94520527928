import { Bot } from "lucide-react";
import { cn } from "./cn";

const frame = "inline-flex size-7 shrink-0 items-center justify-center";

// People are round and agents are square, so that the two are never mistaken for each other.

export function Avatar({ name }: { name: string }) {
  return (
    <span
      aria-hidden
      className={cn(frame, "rounded-full bg-selected text-xs font-medium text-ink")}
    >
      {Array.from(name)[0]?.toUpperCase()}
    </span>
  );
}

export function AgentAvatar() {
  return (
    <span className={cn(frame, "rounded-md bg-accent-soft text-accent")}>
      <Bot />
    </span>
  );
}

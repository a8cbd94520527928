import { Bot } from "lucide-react";
import { cn } from "./cn";

const frame = "inline-flex size-7 shrink-0 items-center justify-center";

// People are round and agents are square, so that the two are never mistaken for each other.

/** A name always has the same colour, so that a glance tells who is speaking. */
const hueOf = (name: string) =>
  Array.from(name).reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 360, 0);

export function Avatar({ name }: { name: string }) {
  return (
    <span
      aria-hidden
      className={cn(frame, "rounded-full text-xs font-medium text-ink")}
      style={{ background: `oklch(0.7 0.13 ${hueOf(name)} / 0.32)` }}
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

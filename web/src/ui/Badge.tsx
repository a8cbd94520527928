import type { ReactNode } from "react";
import { cn } from "./cn";
import { tones, type Tone } from "./tone";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={cn(
        "inline-flex shrink-0 items-center gap-1 rounded-full px-2 py-0.5 text-xs font-medium whitespace-nowrap",
        tones[tone],
      )}
    >
      {children}
    </span>
  );
}

/** A name that machines use: an id, a field, a model. */
export function Code({ children }: { children: ReactNode }) {
  return <code className="rounded bg-hover px-1.5 py-0.5 text-xs wrap-anywhere">{children}</code>;
}

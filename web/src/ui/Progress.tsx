import { Progress as Radix } from "radix-ui";
import { cn } from "./cn";

/** A bar that fills, or pulses while the total is not yet known. */
export function Progress({ label, done, total }: { label: string; done: number; total?: number }) {
  const percent = total ? Math.min(100, Math.round((100 * done) / total)) : null;
  return (
    <Radix.Root
      aria-label={label}
      value={percent}
      className="h-1.5 overflow-hidden rounded-full bg-selected"
    >
      <Radix.Indicator
        className={cn("h-full bg-accent transition-[width]", percent === null && "animate-pulse")}
        style={{ width: `${percent ?? 100}%` }}
      />
    </Radix.Root>
  );
}

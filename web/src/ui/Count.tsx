import { cn } from "./cn";

/** How many things are waiting. Zero shows nothing. */
export function Count({ value, className }: { value?: number; className?: string }) {
  if (!value) return null;
  return (
    <span
      className={cn(
        "min-w-4.5 shrink-0 rounded-full bg-primary px-1 text-center text-[11px]/4.5 font-medium text-white",
        className,
      )}
    >
      {value > 99 ? "99+" : value}
    </span>
  );
}

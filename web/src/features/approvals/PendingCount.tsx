import { useAll } from "@/api/hooks";
import { cn } from "@/ui/cn";

/** The requests that are waiting for this person. */
export function usePendingApprovals() {
  return useAll("approval.list", { status: "pending" });
}

export function PendingCount({ className }: { className?: string }) {
  const count = usePendingApprovals().data?.length;
  if (!count) return null;
  return (
    <span
      className={cn(
        "min-w-4.5 rounded-full bg-primary px-1 text-center text-[11px]/4.5 font-medium text-white",
        className,
      )}
    >
      {count > 99 ? "99+" : count}
    </span>
  );
}

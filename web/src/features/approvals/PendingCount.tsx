import { useAll } from "@/api/hooks";
import { Count } from "@/ui/Count";

/** The requests that are waiting for this person. */
export function usePendingApprovals() {
  return useAll("approval.list", { status: "pending" });
}

export function PendingCount({ className }: { className?: string }) {
  return <Count value={usePendingApprovals().data?.length} className={className} />;
}

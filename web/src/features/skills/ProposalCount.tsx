import { useAll } from "@/api/hooks";
import { useMe } from "@/api/me";
import { Count } from "@/ui/Count";
import { shownData } from "@/ui/Loaded";

export function useWaitingProposals() {
  const enabled = useMe().role !== "guest";
  return shownData(useAll("skill.proposal.list", {}, { enabled })) ?? [];
}

export function ProposalCount({ className }: { className?: string }) {
  return <Count value={useWaitingProposals().length} className={className} />;
}

import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { usePages } from "@/api/hooks";
import { WaitingProposals } from "@/features/skills/ProposalList";
import { Empty } from "@/ui/Empty";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { Segments } from "@/ui/Segments";
import { ApprovalCard } from "./ApprovalCard";
import { useMessages } from "./messages";

export default function ApprovalsScreen() {
  const t = useMessages();
  const [status, setStatus] = useState<keyof typeof t.filters>("pending");
  const approvals = usePages("approval.list", { status, limit: 20 });
  const filter = (
    <Segments label={t.show} options={t.filters} value={status} onChange={setStatus} />
  );

  return (
    <Screen>
      <ScreenHeader title={t.approvals} description={t.approvalsHint} actions={filter} />
      <WaitingProposals />
      <Loaded
        query={approvals}
        empty={<Empty icon={ShieldCheck} title={t.nothing} hint={t.nothingHint} />}
      >
        {(items) => items.map((approval) => <ApprovalCard key={approval.id} approval={approval} />)}
      </Loaded>
      <LoadMore query={approvals} />
    </Screen>
  );
}

import { GitPullRequest } from "lucide-react";
import { usePages } from "@/api/hooks";
import { Empty } from "@/ui/Empty";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { useMessages } from "./messages";
import { ProposalList } from "./ProposalList";

export default function ProposalsScreen() {
  const t = useMessages();
  const proposals = usePages("skill.proposal.list", { status: "all", limit: 50 });
  return (
    <Screen>
      <ScreenHeader
        title={t.proposals}
        description={t.proposalsHint}
        back={{ label: t.skills, link: { to: "/skills" } }}
      />
      <Loaded
        query={proposals}
        empty={<Empty icon={GitPullRequest} title={t.noProposals} hint={t.noProposalsHint} />}
      >
        {(items) => <ProposalList proposals={items} />}
      </Loaded>
      <LoadMore query={proposals} />
    </Screen>
  );
}

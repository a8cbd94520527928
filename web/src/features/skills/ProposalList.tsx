import type { Item } from "@/api/actions";
import { Badge } from "@/ui/Badge";
import { List, Row } from "@/ui/List";
import { Section } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { useMessages } from "./messages";
import { useWaitingProposals } from "./ProposalCount";
import { useScopeName } from "./scopes";

type Proposal = Item<"skill.proposal.list">;

const tones = {
  pending: "warning",
  approved: "success",
  rejected: "neutral",
  withdrawn: "neutral",
} as const;

export function ProposalStatus({ proposal: { status, stale } }: { proposal: Proposal }) {
  const t = useMessages();
  return stale ? (
    <Badge>{t.stale}</Badge>
  ) : (
    <Badge tone={tones[status]}>{t.statuses[status]}</Badge>
  );
}

export function ProposalList({ proposals }: { proposals: Proposal[] }) {
  const scopeName = useScopeName();
  return (
    <List>
      {proposals.map((proposal) => (
        <Row
          key={proposal.id}
          link={{ to: "/skills/proposals/$id", params: { id: proposal.id } }}
          title={`${proposal.name} · ${scopeName(proposal.scope)}`}
          detail={`${(proposal.agent ?? proposal.asker).name}: ${proposal.reason}`}
        >
          <Time at={proposal.createdAt} />
          <ProposalStatus proposal={proposal} />
        </Row>
      ))}
    </List>
  );
}

/** The proposals that wait, if any do. */
export function WaitingProposals() {
  const t = useMessages();
  const proposals = useWaitingProposals();
  if (proposals.length === 0) return null;
  return (
    <Section title={t.waiting}>
      <ProposalList proposals={proposals} />
    </Section>
  );
}

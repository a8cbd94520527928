import { Link, useParams } from "@tanstack/react-router";
import type { Output } from "@/api/actions";
import { useAction, useRead } from "@/api/hooks";
import { Button } from "@/ui/Button";
import { Fact, Facts } from "@/ui/Facts";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Screen, ScreenHeader, Section } from "@/ui/Screen";
import { Changes } from "./Changes";
import { useMessages } from "./messages";
import { ProposalStatus } from "./ProposalList";
import { useScopeName } from "./scopes";

type Review = Output<"skill.proposal.get">;

export default function ProposalScreen() {
  const { id } = useParams({ from: "/app/skills/proposals/$id" });
  const query = useRead("skill.proposal.get", { id });
  return (
    <Screen>
      <Loaded query={query}>{(review) => <Proposal review={review} />}</Loaded>
    </Screen>
  );
}

function Proposal({ review }: { review: Review }) {
  const t = useMessages();
  const scopeName = useScopeName();
  const { name, key, asker, agent } = review;
  return (
    <>
      <ScreenHeader
        title={name}
        back={{ label: t.proposals, link: { to: "/skills/proposals" } }}
        actions={<ProposalStatus proposal={review} />}
      />
      <Facts>
        <Fact label={t.reason}>{review.reason}</Fact>
        <Fact label={t.proposedBy}>{agent ? t.agentFor(agent.name, asker.name) : asker.name}</Fact>
        <Fact label={t.scope}>{scopeName(review.scope)}</Fact>
        <Fact label={t.appliesTo}>
          {key && name !== "AGENTS.md" && (
            <Link to="/skills/$id" params={{ id: key }} className="link">
              {name}
            </Link>
          )}
        </Fact>
        <Fact label={t.disclosedBy}>{review.disclosedBy?.name}</Fact>
        <Fact label={t.decidedBy}>{review.decidedBy?.name}</Fact>
      </Facts>
      <Section title={t.changes}>
        <Changes changes={review.changes} />
      </Section>
      {review.status === "pending" && <Decision review={review} />}
    </>
  );
}

function Decision({ review: { id, stale, exposes, mayDecide } }: { review: Review }) {
  const t = useMessages();
  const decide = useAction("skill.proposal.decide");
  const disclose = useAction("skill.proposal.disclose");
  const exposing = exposes.length > 0 && !stale;
  return (
    <div className="flex flex-col gap-3">
      {stale && <Notice tone="neutral" title={t.staleHint} />}
      {exposing && (
        <Notice tone="warning" title={t.exposes}>
          {t.exposesHint(exposes.map(({ name }) => `“${name}”`).join(", "))}
        </Notice>
      )}
      <ErrorNotice error={decide.error ?? disclose.error} />
      <div className="flex flex-wrap justify-end gap-2">
        <Button disabled={decide.isPending} onClick={() => decide.mutate({ id, approve: false })}>
          {mayDecide ? t.reject : t.withdraw}
        </Button>
        {!mayDecide && exposing && (
          <Button
            variant="primary"
            busy={disclose.isPending}
            onClick={() => disclose.mutate({ id })}
          >
            {t.disclose}
          </Button>
        )}
        {mayDecide && !stale && (
          <Button
            variant="primary"
            busy={decide.isPending}
            onClick={() => decide.mutate({ id, approve: true, disclose: exposing })}
          >
            {exposing ? t.discloseAndApprove : t.approve}
          </Button>
        )}
      </div>
    </div>
  );
}

import { Link } from "@tanstack/react-router";
import { Signature } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "@/api/hooks";
import type { Approval } from "@/api/types";
import { Decision } from "@/features/approvals/Decision";
import { useMessages as useApprovalMessages } from "@/features/approvals/messages";
import { Reasons } from "@/features/approvals/Reasons";
import { isRecord } from "@/lib/json";
import { Card } from "@/ui/Card";
import { Fact, Facts } from "@/ui/Facts";
import { Loaded, shownData } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { Contents } from "./Contents";
import { useMessages } from "./messages";

/** The card that asks an owner to sign an automation. It shows the very draft that it is for. */
export default function SignatureCard(props: { approval: Approval; aside: ReactNode }) {
  const { approval, aside } = props;
  const t = useMessages();
  const words = useApprovalMessages();
  const { agent, asker, status, titles, reasons } = approval;
  const input = isRecord(approval.input) ? approval.input : {};
  const id = String(input.id);
  const query = useRead("automation.get", { id });
  const current = shownData(query)?.draft.hash === input.hash;
  const pending = status === "pending";
  const others = reasons.filter(({ kind }) => kind !== "required");
  return (
    <Card icon={Signature} title={t.signCard(titles[id] ?? "")} urgent={pending} aside={aside}>
      <Facts>
        <Fact label={words.from}>
          {agent ? words.requestedBy(agent.name, asker.name) : asker.name}
        </Fact>
        <Fact label={words.why}>
          {others.length > 0 && <Reasons reasons={others} asker={asker.name} />}
        </Fact>
        <Fact label={words.decidedBy}>{approval.decidedBy?.name}</Fact>
      </Facts>
      {pending && (
        <Loaded query={query}>
          {({ draft, signed }) =>
            current ? (
              <Contents version={draft} before={signed} />
            ) : (
              <Notice tone="warning" title={t.outdated} />
            )
          }
        </Loaded>
      )}
      <Link to="/automations/$id" params={{ id }} className="self-start link">
        {t.open}
      </Link>
      {pending && <Decision approval={approval} unseen={!current} />}
    </Card>
  );
}

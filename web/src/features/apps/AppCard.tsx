import { Link } from "@tanstack/react-router";
import { ClipboardCheck, Signature } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "@/api/hooks";
import type { Approval } from "@/api/types";
import { Decision } from "@/features/approvals/Decision";
import { useMessages as useApprovalMessages } from "@/features/approvals/messages";
import { Reasons } from "@/features/approvals/Reasons";
import { isRecord } from "@/lib/json";
import { Card } from "@/ui/Card";
import { Panel } from "@/ui/DataPanel";
import { Fact, Facts } from "@/ui/Facts";
import { Loaded, shownData } from "@/ui/Loaded";
import { EntryValues } from "./Entries";
import { useMessages } from "./messages";
import { Signing } from "./Signing";
import { Terms } from "./Terms";

interface Props {
  approval: Approval;
  aside: ReactNode;
}

const inputOf = ({ input }: Approval) => (isRecord(input) ? input : {});

/** The card that asks for an app's signature, or for the approval of a form's entry. */
export default function AppCard(props: Props) {
  const Kind = props.approval.capability === "app.review" ? EntryCard : SignatureCard;
  return <Kind {...props} />;
}

function EntryCard({ approval, aside }: Props) {
  const t = useMessages();
  const { app, name, values } = inputOf(approval);
  const pending = approval.status === "pending";
  // An approver who cannot open the app sees the fields by their names.
  const form = useRead("app.open", { id: String(app) }, { once: true }).data?.form;
  return (
    <Card icon={ClipboardCheck} title={t.entryCard(String(name))} urgent={pending} aside={aside}>
      <Heading approval={approval} why={t.approvingAccepts} />
      <Panel title={t.entry} whole>
        <EntryValues values={values} form={form} />
      </Panel>
      {pending && <Decision approval={approval} />}
    </Card>
  );
}

function SignatureCard({ approval, aside }: Props) {
  const t = useMessages();
  const input = inputOf(approval);
  const id = String(input.id);
  const pending = approval.status === "pending";
  const query = useRead("app.get", { id, revision: Number(input.revision) });
  const shown = shownData(query);
  const name = approval.titles[id] ?? shown?.name ?? "";
  return (
    <Card icon={Signature} title={t.signCard(name)} urgent={pending} aside={aside}>
      <Heading approval={approval} why={t.approvingSigns}>
        <Fact label={t.app}>
          <Link to="/apps/$id" params={{ id }} className="link">
            {name || id}
          </Link>
        </Fact>
      </Heading>
      <Loaded query={query}>
        {(app) =>
          app.draft &&
          (pending ? (
            <Signing app={app} draft={app.draft} />
          ) : (
            <Terms clauses={app.draft.terms} mode={app.draft.definition.mode} />
          ))
        }
      </Loaded>
      {pending && <Decision approval={approval} unseen={shown?.draft?.hash !== input.hash} />}
    </Card>
  );
}

function Heading(props: { approval: Approval; why: string; children?: ReactNode }) {
  const t = useApprovalMessages();
  const { agent, asker, reasons, decidedBy, note } = props.approval;
  return (
    <Facts>
      <Fact label={t.from}>{agent ? t.requestedBy(agent.name, asker.name) : asker.name}</Fact>
      {props.children}
      <Fact label={t.why}>
        <p>{props.why}</p>
        <Reasons reasons={reasons.filter(({ kind }) => kind !== "required")} asker={asker.name} />
      </Fact>
      <Fact label={t.decidedBy}>{decidedBy?.name}</Fact>
      <Fact label={t.decisionNote}>{note}</Fact>
    </Facts>
  );
}

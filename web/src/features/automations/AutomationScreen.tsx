import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { Pencil, Play, Power, Signature } from "lucide-react";
import { execute } from "@/api/actions";
import { useAction, useChange, useRead } from "@/api/hooks";
import { useMe } from "@/api/me";
import { Origin } from "@/features/habits/Origin";
import { atLeast } from "@/features/workspace/kinds";
import { ResourceHeader } from "@/features/workspace/ResourceHeader";
import { useCommon } from "@/i18n/common";
import { useFormat } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { Button, buttonStyle } from "@/ui/Button";
import { Card } from "@/ui/Card";
import { Fact, Facts } from "@/ui/Facts";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Screen, Section } from "@/ui/Screen";
import { toastOnError } from "@/ui/toast";
import { Contents } from "./Contents";
import { useMessages } from "./messages";
import { stateTones, type Automation } from "./model";
import { Runs } from "./Runs";
import { Webhook } from "./Webhook";

export default function AutomationScreen() {
  const { id } = useParams({ from: "/app/automations/$id" });
  const t = useMessages();
  const common = useCommon();
  const edits = atLeast(useRead("resource.get", { id }).data?.role, "editor");
  return (
    <Screen>
      <Loaded query={useRead("automation.get", { id })}>
        {(automation) => (
          <>
            <ResourceHeader id={id}>
              {edits && (
                <Link to="/automations/$id/edit" params={{ id }} className={buttonStyle()}>
                  <Pencil />
                  {common.edit}
                </Link>
              )}
            </ResourceHeader>
            <Origin automation={id} code={automation.draft.definition.target.code} />
            <Standing automation={automation} edits={edits} />
            {automation.unsigned && (
              <Signing key={automation.draft.hash} automation={automation} edits={edits} />
            )}
            {automation.webhookUrl && <Webhook automation={automation} />}
            {automation.signed && edits && <Runs id={id} />}
            {automation.signed && (
              <Section title={t.inEffect}>
                <Contents version={automation.signed} />
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Screen>
  );
}

interface Props {
  automation: Automation;
  edits: boolean;
}

function Standing({ automation, edits }: Props) {
  const t = useMessages();
  const format = useFormat();
  const me = useMe();
  const navigate = useNavigate();
  const { id, state, lapsed, description, owner, nextAt, signed, signedBy, draft } = automation;
  const enable = useAction("automation.enable");
  const takeOver = useAction("automation.update");
  const run = useAction("automation.run", ({ id: run }) =>
    navigate({ to: "/automations/$id/runs/$run", params: { id, run } }),
  );
  const sign = useAction("automation.publish");
  const mine = signed?.yours && !lapsed;
  // A run is refused if someone else has changed a workflow or an app that it calls.
  const refused = !automation.unsigned && automation.lastRun?.error?.code === "forbidden";
  const adopt = edits && !draft.yours && (
    <Button onClick={() => takeOver.mutate({ id, owner: me.id }, toastOnError)}>
      {t.takeOver}
    </Button>
  );
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <span role="status">
          <Badge tone={stateTones[state]}>{t.states[state]}</Badge>
        </span>
        <p className="min-w-0 flex-1 text-muted">{description}</p>
        {mine && (
          <Button icon={Play} busy={run.isPending} onClick={() => run.mutate({ id }, toastOnError)}>
            {t.runNow}
          </Button>
        )}
        {mine && refused && state === "on" && (
          <Button
            icon={Signature}
            busy={sign.isPending}
            onClick={() => sign.mutate({ id, hash: draft.hash }, toastOnError)}
          >
            {t.signAgain}
          </Button>
        )}
        {(state === "on" ? edits : mine) && (
          <Button
            icon={Power}
            busy={enable.isPending}
            onClick={() => enable.mutate({ id, enabled: state !== "on" }, toastOnError)}
          >
            {state === "on" ? t.switchOff : t.switchOn}
          </Button>
        )}
      </div>
      {lapsed && (
        <Notice tone="warning" title={t.states.lapsed} action={adopt}>
          {lapsed}
        </Notice>
      )}
      <Facts>
        <Fact label={t.owner}>{owner.name}</Fact>
        <Fact label={t.signedBy}>{signedBy?.id !== owner.id && signedBy?.name}</Fact>
        <Fact label={t.next}>{nextAt && format.dateTime(nextAt)}</Fact>
      </Facts>
    </>
  );
}

function Signing({ automation: { id, draft, signed }, edits }: Props) {
  const t = useMessages();
  const publish = useChange(() => execute("automation.publish", { id, hash: draft.hash }));
  return (
    <Card icon={Signature} title={t.review} urgent={draft.yours}>
      <p className="text-muted">{t.reviewHint}</p>
      <Contents version={draft} before={signed} />
      <ErrorNotice error={publish.error} />
      {publish.data?.approvalId ? (
        <Notice tone="neutral" title={t.asked} />
      ) : (
        edits && (
          <Button
            variant="primary"
            className="self-start"
            busy={publish.isPending}
            onClick={() => publish.mutate()}
          >
            {draft.yours ? t.sign : t.askToSign}
          </Button>
        )
      )}
    </Card>
  );
}

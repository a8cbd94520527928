import { useState } from "react";
import type { Output } from "@/api/actions";
import { useAction, useRead } from "@/api/hooks";
import { useMe } from "@/api/me";
import { useAgentOptions } from "@/features/agents/useAgentOptions";
import { Entrance } from "@/features/auth/Entrance";
import { SignedIn } from "@/features/auth/SignedIn";
import { Button } from "@/ui/Button";
import { Fact, Facts } from "@/ui/Facts";
import { Field } from "@/ui/Field";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { SinglePicker } from "@/ui/Picker";
import { useMessages } from "./messages";

/**
 * The request as the program wrote it. The router writes the address anew, which would change
 * a state that looks like a number or like JSON.
 */
const [arrival] = performance.getEntriesByType("navigation");
const query = new URL(arrival?.name ?? location.href).search.slice(1);

/** Where an MCP client sends a person's browser in order to sign in. */
export default function ConsentScreen() {
  return (
    <SignedIn>
      <Review />
    </SignedIn>
  );
}

function Review() {
  const t = useMessages();
  const request = useRead("oauth.review", { query }, { once: true });
  return (
    <Entrance title={t.consent} hint={request.data && t.wantsIn(request.data.name)}>
      <Loaded query={request}>{(data) => <Choice request={data} />}</Loaded>
    </Entrance>
  );
}

function Choice({ request }: { request: Output<"oauth.review"> }) {
  const t = useMessages();
  const me = useMe();
  const agents = useAgentOptions();
  const [agent, setAgent] = useState(me.assistant);
  const decide = useAction("oauth.decide", ({ redirect }) => location.assign(redirect));

  // An app's own scheme opens the app, and leaves this page where it is.
  if (decide.isSuccess) return <Notice tone="success" title={t.answered} />;
  return (
    <>
      <Facts>
        <Fact label={t.signedInAs}>{me.email}</Fact>
        <Fact label={t.destination}>{request.destination}</Fact>
        {request.publisher && <Fact label={t.publisher}>{request.publisher}</Fact>}
      </Facts>
      <Notice tone="warning" title={t.onlyIfYours}>
        {request.local ? t.local : t.remote}
      </Notice>
      <Field label={t.actsAs} hint={t.actsAsHint}>
        <SinglePicker options={agents} value={agent} onChange={setAgent} />
      </Field>
      <ErrorNotice error={decide.error} />
      <div className="flex justify-end gap-2">
        <Button
          disabled={decide.isPending}
          onClick={() => decide.mutate({ query, approve: false })}
        >
          {t.deny}
        </Button>
        <Button
          variant="primary"
          busy={decide.isPending}
          onClick={() => decide.mutate({ query, approve: true, agent })}
        >
          {t.allow}
        </Button>
      </div>
    </>
  );
}

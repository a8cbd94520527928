import { getRouteApi, useNavigate } from "@tanstack/react-router";
import { Send, Signature } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { execute } from "@/api/actions";
import { useChange, useRead } from "@/api/hooks";
import { Button } from "@/ui/Button";
import { NotFound } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { useMessages } from "./messages";
import type { App, Draft } from "./model";
import { Signing } from "./Signing";

const route = getRouteApi("/app/apps/$id/publish");

/** Publishes the draft or, given a version and its revision, rolls back to that. */
export default function PublishScreen() {
  const { id } = route.useParams();
  const { version, revision } = route.useSearch();
  return (
    <Screen>
      <Loaded query={useRead("app.get", { id, revision }, { alwaysStale: true })}>
        {(app) =>
          app.draft ? <Review app={app} newest={app.draft} version={version} /> : <NotFound />
        }
      </Loaded>
    </Screen>
  );
}

function Review({ app, newest, version }: { app: App; newest: Draft; version?: number }) {
  const t = useMessages();
  const navigate = useNavigate();
  const { id, canSign } = app;
  // What a person is reading must not change under their eyes, just before they sign it.
  const [draft, setDraft] = useState(newest);
  const overtaken = draft.hash !== newest.hash;
  const owner = draft.terms[0]?.name ?? "";
  const publish = useChange(
    () =>
      version
        ? execute("app.rollback", { id, version, hash: draft.hash })
        : execute("app.publish", { id, hash: draft.hash }),
    ({ approvalId }) => {
      toast(approvalId ? t.asked(owner) : t.published);
      return navigate({ to: approvalId ? "/apps/$id/edit" : "/apps/$id", params: { id } });
    },
  );

  return (
    <>
      <ScreenHeader
        back={{ label: app.name, link: { to: "/apps/$id/edit", params: { id } } }}
        title={version ? t.rollingBack(app.name, version) : t.publishing(app.name)}
        description={canSign ? t.youSign : t.theySign(owner)}
      />
      <Signing app={app} draft={draft} />
      {overtaken && (
        <Notice
          tone="warning"
          title={t.overtaken}
          action={<Button onClick={() => setDraft(newest)}>{t.reviewNewest}</Button>}
        />
      )}
      {!newest.changed && <Notice tone="neutral" title={t.alreadyRuns} />}
      <ErrorNotice error={publish.error} />
      <Button
        variant="primary"
        className="self-start"
        icon={canSign ? Signature : Send}
        busy={publish.isPending}
        disabled={overtaken || !newest.changed}
        onClick={() => publish.mutate()}
      >
        {canSign ? t.sign : t.askToSign}
      </Button>
    </>
  );
}

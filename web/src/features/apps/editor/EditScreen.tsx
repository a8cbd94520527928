import { Link, useBlocker, useParams } from "@tanstack/react-router";
import { useState, type KeyboardEvent } from "react";
import { useRead } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { Badge } from "@/ui/Badge";
import { Button, buttonStyle } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { CodeBox } from "@/ui/CodeBox";
import { NotFound } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { ScreenHeader } from "@/ui/Screen";
import { Segments } from "@/ui/Segments";
import sdkTypes from "../kit/atrium.d.ts?raw";
import type { App, Draft } from "../model";
import { calculator } from "../starters";
import { FormEditor } from "./FormEditor";
import { Logs } from "./Logs";
import { ManifestFields } from "./ManifestFields";
import { useMessages } from "./messages";
import { Preview } from "./Preview";
import { Tests } from "./Tests";
import { useDraft } from "./useDraft";
import { Versions } from "./Versions";

export default function EditScreen() {
  const { id } = useParams({ from: "/app/apps/$id/edit" });
  return (
    <div className="@container mx-auto flex w-full max-w-[90rem] flex-col gap-5 px-4 pt-5 pb-16 md:px-8 md:pt-10">
      <Loaded query={useRead("app.get", { id })}>
        {(app) => (app.draft ? <Editor app={app} draft={app.draft} /> : <NotFound />)}
      </Loaded>
    </div>
  );
}

function Editor({ app, draft }: { app: App; draft: Draft }) {
  const t = useMessages();
  const common = useCommon();
  const { id, canEdit } = app;
  const work = useDraft(id, draft);
  const { definition, changed, stale, edit } = work;
  const [tab, setTab] = useState<keyof typeof t.tabs>(
    definition.page ? "page" : definition.form ? "form" : "code",
  );
  useBlocker({ disabled: !changed, shouldBlockFn: () => !window.confirm(t.leave) });
  const source = tab === "page" || tab === "code" || tab === "tests" ? tab : undefined;
  const previewed = canEdit && ["page", "code", "form"].includes(tab);
  const savable = changed && !stale && !work.saving;

  function saveByKey(event: KeyboardEvent) {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (savable) work.save();
  }

  return (
    <div className="contents" onKeyDown={saveByKey}>
      <ScreenHeader
        back={{ label: t.backToApp, link: { to: "/apps/$id", params: { id } } }}
        title={app.name}
        description={<Standing app={app} unsaved={changed} />}
        actions={
          canEdit && (
            <>
              <Button busy={work.saving} disabled={!savable} onClick={work.save}>
                {common.save}
              </Button>
              <Link
                to="/apps/$id/publish"
                params={{ id }}
                disabled={changed || !draft.changed}
                className={cn(buttonStyle("primary"), "aria-disabled:opacity-50")}
              >
                {t.publish}
              </Link>
            </>
          )
        }
      />
      {stale && (
        <Notice
          tone="warning"
          title={t.stale}
          action={
            <div className="flex gap-2">
              <Button onClick={work.discard}>{t.takeTheirs}</Button>
              <Button onClick={work.saveOver}>{t.keepMine}</Button>
            </div>
          }
        />
      )}
      <ErrorNotice error={work.error} />
      <Segments label={t.part} options={t.tabs} value={tab} onChange={setTab} />
      <div className="grid grid-cols-1 items-start gap-6 @4xl:grid-cols-2">
        <div
          className={cn(
            "flex flex-col gap-4",
            !previewed && tab !== "tests" && "col-span-full max-w-3xl",
          )}
        >
          {source && (
            <>
              <p className="text-xs text-muted">{t.hints[source]}</p>
              <CodeBox
                key={source}
                label={t.tabs[source]}
                value={definition[source] ?? ""}
                placeholder={canEdit ? calculator[source] : ""}
                onChange={canEdit ? (text) => edit({ [source]: text }) : undefined}
              />
            </>
          )}
          {tab === "page" && (
            <details>
              <summary className="mb-2 w-fit rounded text-muted hover:text-ink">{t.sdk}</summary>
              <CodeBox label={t.sdk} value={sdkTypes} />
            </details>
          )}
          <fieldset disabled={!canEdit} className="flex min-w-0 flex-col gap-4 empty:hidden">
            {tab === "form" && (
              <FormEditor form={definition.form} onChange={(form) => edit({ form })} />
            )}
            {tab === "manifest" && <ManifestFields definition={definition} edit={edit} />}
          </fieldset>
          {tab === "logs" && <Logs id={id} />}
          {tab === "versions" && <Versions app={app} />}
        </div>
        {previewed && <Preview key={draft.hash} id={id} unsaved={changed} />}
        {tab === "tests" && canEdit && <Tests key={draft.hash} id={id} unsaved={changed} />}
      </div>
    </div>
  );
}

function Standing({ app, unsaved }: { app: App; unsaved: boolean }) {
  const t = useMessages();
  const ahead = app.version > 0 && app.draft?.changed;
  return (
    <div role="status" className="flex flex-wrap gap-2">
      {app.version > 0 ? (
        <Badge tone="success">{t.runs(app.version)}</Badge>
      ) : (
        <Badge>{t.unpublished}</Badge>
      )}
      {(unsaved || ahead) && <Badge tone="warning">{unsaved ? t.unsaved : t.unsigned}</Badge>}
    </div>
  );
}

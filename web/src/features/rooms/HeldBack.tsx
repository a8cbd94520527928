import { EyeOff } from "lucide-react";
import { call } from "@/api/actions";
import { useAction } from "@/api/hooks";
import { useFormat } from "@/i18n/format";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { ErrorNotice } from "@/ui/Notice";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import type { Turn } from "./model";

/** Tells an asker what the others here kept out of an answer, and offers the two ways on. */
export function HeldBack(props: {
  turn: Turn;
  heldBack: NonNullable<Turn["heldBack"]>;
  /** A private reply has been asked for already. */
  answered: boolean;
}) {
  const { id, agent } = props.turn;
  const t = useMessages();
  const format = useFormat();
  const dialog = useDialog();
  const retry = useAction("turn.retry");
  const sources = format.names(props.heldBack.sources.map(({ name }) => ({ name: `“${name}”` })));
  const readers = format.names(props.heldBack.readers) || t.othersHere;

  const confirm = () =>
    dialog.show(
      <ConfirmDialog
        title={t.postAnywayTitle}
        description={t.postAnywayHint(agent.name, sources, readers)}
        submit={t.postAnyway}
        onConfirm={() => call("turn.retry", { id, how: "anyway" })}
        onClose={dialog.close}
      />,
    );

  return (
    <div role="note" className="flex max-w-2xl flex-col gap-2 rounded-lg border bg-panel p-3">
      <p className="flex items-center gap-1.5 text-xs font-medium text-muted">
        <EyeOff className="size-3.5!" />
        {t.onlyYou}
      </p>
      <p className="wrap-anywhere">{t.heldBack(agent.name, sources, readers)}</p>
      <div className="flex flex-wrap gap-2">
        {!props.answered && (
          <Button busy={retry.isPending} onClick={() => retry.mutate({ id, how: "privately" })}>
            {t.replyPrivately}
          </Button>
        )}
        <Button variant={props.answered ? "secondary" : "ghost"} onClick={confirm}>
          {t.postAnyway}
        </Button>
      </div>
      <ErrorNotice error={retry.error} />
      {dialog.element}
    </div>
  );
}

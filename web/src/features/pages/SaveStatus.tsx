import { useBlocker } from "@tanstack/react-router";
import { useCommon } from "@/i18n/common";
import { Button } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { FormDialog } from "@/ui/Dialog";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { useMessages } from "./messages";
import type { SaveState, Session } from "./sync/session";

export function SaveStatus({ state: { status } }: { state: SaveState }) {
  const t = useMessages();
  return (
    <span
      role="status"
      className={cn("px-1 text-xs", status === "failed" ? "text-danger" : "text-muted")}
    >
      {t.status[status]}
    </span>
  );
}

/** Stays in view at the foot of the screen, where it cannot push the text about. */
export function SaveNotices({ session, state }: { session: Session; state: SaveState }) {
  const t = useMessages();
  const common = useCommon();
  const retry = <Button onClick={() => void session.flush()}>{common.retry}</Button>;
  const dismiss = <Button onClick={session.dismissClash}>{t.dismiss}</Button>;
  return (
    <div className="sticky bottom-18 flex flex-col gap-2 *:shadow-float md:bottom-6">
      <ErrorNotice error={state.error} action={retry} />
      {state.clashed && (
        <Notice tone="warning" title={t.clashed} action={dismiss}>
          {t.clashedHint}
        </Notice>
      )}
    </div>
  );
}

/** Saves before the person leaves, and asks them only if that fails. */
export function LeaveGuard({ session }: { session: Session }) {
  const t = useMessages();
  const unsaved = () => session.getState().status !== "saved";
  const blocker = useBlocker({
    shouldBlockFn: async () => unsaved() && !(await session.flush()),
    enableBeforeUnload: unsaved,
    withResolver: true,
  });
  if (blocker.status !== "blocked") return null;
  return (
    <FormDialog
      title={t.leaveTitle}
      description={t.leaveHint}
      submit={t.leave}
      variant="danger"
      change={{ isPending: false, error: null }}
      onSubmit={blocker.proceed}
      onClose={blocker.reset}
    />
  );
}

import { useAction, useRead } from "@/api/hooks";
import { useIsAdmin } from "@/api/me";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { toastOnError } from "@/ui/toast";
import { useMessages } from "./messages";

/** Tells an admin when anyone's goals have stopped because a provider's credit ran out. */
export function PausedGoalsNotice() {
  const t = useMessages();
  const count = useRead("goal.paused.count", {}, { enabled: useIsAdmin() }).data?.count;
  const resume = useAction("goal.paused.resume");
  if (!count) return null;

  const button = (
    <Button busy={resume.isPending} onClick={() => resume.mutate({}, toastOnError)}>
      {t.resumeAll}
    </Button>
  );
  return (
    <Notice tone="warning" title={t.paused(count)} action={button}>
      {t.pausedHint}
    </Notice>
  );
}

import { Link } from "@tanstack/react-router";
import { useRead } from "@/api/hooks";
import { useIsAdmin } from "@/api/me";
import { buttonStyle } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { useMessages } from "./messages";

/** Appears only while agents have no model to run on. */
export function NoModelNotice() {
  const t = useMessages();
  const isAdmin = useIsAdmin();
  const policy = useRead("model.policy.get", {});
  if (policy.data?.ready !== false) return null;

  const connect = (
    <Link to="/setup/model" className={buttonStyle()}>
      {t.connect}
    </Link>
  );
  return (
    <Notice tone="warning" title={t.noModel} action={isAdmin && connect}>
      {isAdmin ? t.noModelForAdmin : t.noModelForMember}
    </Notice>
  );
}

import { useParams } from "@tanstack/react-router";
import { useRead } from "@/api/hooks";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { ApprovalCard } from "./ApprovalCard";
import { useMessages } from "./messages";

export default function ApprovalScreen() {
  const t = useMessages();
  const { id } = useParams({ from: "/app/approvals/$id" });
  const approval = useRead("approval.get", { id });
  return (
    <Screen>
      <ScreenHeader title={t.approval} back={{ label: t.approvals, link: { to: "/approvals" } }} />
      <Loaded query={approval}>{(data) => <ApprovalCard approval={data} />}</Loaded>
    </Screen>
  );
}

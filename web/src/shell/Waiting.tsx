import { useRead } from "@/api/hooks";
import { PendingCount } from "@/features/approvals/PendingCount";
import { useRooms } from "@/features/rooms/model";
import { Unread } from "@/features/rooms/RoomNav";
import { ProposalCount } from "@/features/skills/ProposalCount";
import { Count } from "@/ui/Count";
import type { Place } from "./places";

/** The badge that says how much is waiting at a place. */
export function Waiting({ at, className }: { at: Place["id"]; className?: string }) {
  const inbox = useRead("inbox.count", {}).data;
  const rooms = useRooms().all;
  if (at === "approvals") return <PendingCount className={className} />;
  if (at === "skills") return <ProposalCount className={className} />;
  if (at === "inbox") return <Count value={inbox?.unread} className={className} />;
  return at === "chat" && <Unread rooms={rooms} className={className} />;
}

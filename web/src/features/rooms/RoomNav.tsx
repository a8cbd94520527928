import { Link } from "@tanstack/react-router";
import { Plus, Sparkles } from "lucide-react";
import { createElement, type ReactNode } from "react";
import { useMe } from "@/api/me";
import { IconButton } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { Count } from "@/ui/Count";
import { NavGroup, navItemStyle } from "@/ui/Nav";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import { iconOf, roomLink, urgentIn, useRoomName, useRooms, type Room } from "./model";
import { NewDirectDialog, NewRoomDialog } from "./NewDialogs";
import { useOpenAssistant } from "./useOpenAssistant";

/** The sidebar shows this many direct rooms, and any others that are unread. */
const recentDirects = 6;

/** The sidebar's rooms. */
export function RoomNav() {
  const t = useMessages();
  const dialog = useDialog();
  const { assistant, shared, direct } = useRooms();
  const openAssistant = useOpenAssistant();
  const isGuest = useMe().role === "guest";
  const adds = (label: string, form: ReactNode) =>
    !isGuest && (
      <IconButton icon={Plus} label={label} className="size-6" onClick={() => dialog.show(form)} />
    );

  return (
    <>
      <NavGroup title={t.rooms} action={adds(t.newRoom, <NewRoomDialog onClose={dialog.close} />)}>
        {shared.map((room) => (
          <Entry key={room.id} room={room} />
        ))}
      </NavGroup>
      <NavGroup
        title={t.directs}
        action={adds(t.newDirect, <NewDirectDialog onClose={dialog.close} />)}
      >
        {assistant && <Entry room={assistant} icon={Sparkles} />}
        {!assistant && openAssistant && (
          <li>
            <button type="button" className={navItemStyle} onClick={openAssistant}>
              <Sparkles />
              {t.assistant}
            </button>
          </li>
        )}
        {direct
          .filter(({ unread }, index) => index < recentDirects || unread > 0)
          .map((room) => (
            <Entry key={room.id} room={room} />
          ))}
      </NavGroup>
      {dialog.element}
    </>
  );
}

function Entry({ room, icon = iconOf(room) }: { room: Room; icon?: typeof Sparkles }) {
  return (
    <li>
      <Link
        {...roomLink(room.id)}
        className={cn(navItemStyle, room.unread + room.mentions > 0 && "font-semibold text-ink")}
      >
        {createElement(icon)}
        <span className="flex-1 truncate">{useRoomName()(room)}</span>
        <Unread rooms={[room]} />
      </Link>
    </li>
  );
}

/** A number for what is meant for the reader, or else a dot if anything is unread. */
export function Unread({ rooms, className }: { rooms: Room[]; className?: string }) {
  const t = useMessages();
  const urgent = rooms.reduce((sum, room) => sum + urgentIn(room), 0);
  if (urgent > 0) return <Count value={urgent} className={className} />;
  if (rooms.every(({ unread }) => unread === 0)) return null;
  return (
    <span
      role="img"
      aria-label={t.hasUnread}
      className={cn("m-1.5 size-1.5 shrink-0 rounded-full bg-accent", className)}
    />
  );
}

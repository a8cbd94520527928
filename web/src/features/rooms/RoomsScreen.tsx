import { Plus, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "@/api/me";
import { Button } from "@/ui/Button";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader, Section } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import { iconOf, roomLink, useRoomName, useRooms, type Room } from "./model";
import { NewDirectDialog, NewRoomDialog } from "./NewDialogs";
import { Unread } from "./RoomNav";
import { useOpenAssistant } from "./useOpenAssistant";

export default function RoomsScreen() {
  const t = useMessages();
  const dialog = useDialog();
  const { query, assistant, shared, direct } = useRooms();
  const openAssistant = useOpenAssistant();
  const isGuest = useMe().role === "guest";
  const adds = (label: string, form: ReactNode) =>
    !isGuest && (
      <Button variant="ghost" icon={Plus} className="-my-1.5" onClick={() => dialog.show(form)}>
        {label}
      </Button>
    );

  return (
    <Screen narrow>
      <ScreenHeader title={t.chat} />
      <Loaded query={query}>
        {() => (
          <>
            {openAssistant && (
              <button
                type="button"
                className="flex items-center gap-3 card px-3.5 py-2.5 text-left hover:bg-hover"
                onClick={openAssistant}
              >
                <Sparkles className="text-accent" />
                <span className="flex-1">
                  <span className="block font-medium">{t.assistant}</span>
                  <span className="text-[13px] text-muted">{t.assistantDetail}</span>
                </span>
                {assistant && <Unread rooms={[assistant]} />}
              </button>
            )}
            <Section
              title={t.rooms}
              actions={adds(t.newRoom, <NewRoomDialog onClose={dialog.close} />)}
            >
              <Rooms rooms={shared} empty={t.noRooms} />
            </Section>
            <Section
              title={t.directs}
              actions={adds(t.newDirect, <NewDirectDialog onClose={dialog.close} />)}
            >
              <Rooms rooms={direct} empty={t.noDirects} />
            </Section>
          </>
        )}
      </Loaded>
      {dialog.element}
    </Screen>
  );
}

function Rooms({ rooms, empty }: { rooms: Room[]; empty: string }) {
  const nameOf = useRoomName();
  if (rooms.length === 0) return <p className="text-muted">{empty}</p>;
  return (
    <List>
      {rooms.map((room) => {
        const Icon = iconOf(room);
        return (
          <Row
            key={room.id}
            icon={<Icon className="text-muted" />}
            title={nameOf(room)}
            detail={room.topic}
            link={roomLink(room.id)}
          >
            {room.lastAt && <Time at={room.lastAt} />}
            <Unread rooms={[room]} />
          </Row>
        );
      })}
    </List>
  );
}

import { Link, useMatch, useRouter } from "@tanstack/react-router";
import { Menu } from "lucide-react";
import { useEffect, useState } from "react";
import { Modal } from "@/ui/Dialog";
import { useMessages } from "./messages";
import { usePlaces } from "./places";
import { Sidebar } from "./Sidebar";
import { Waiting } from "./Waiting";

const tabStyle =
  "relative flex flex-1 flex-col items-center justify-center gap-1 text-[11px] text-muted -outline-offset-2 data-[status=active]:text-accent";

/** A phone's navigation: daily work under the thumb, and the whole sidebar in a drawer. */
export function TabBar({ onSearch }: { onSearch: () => void }) {
  const t = useMessages();
  const router = useRouter();
  // Five tabs fit, and Home leads to the goals.
  const places = usePlaces("work").filter(({ id }) => id !== "goals");
  const inRoom = useMatch({ from: "/app/rooms/$id", shouldThrow: false });
  const [drawerOpen, setDrawerOpen] = useState(false);

  useEffect(() => router.history.subscribe(() => setDrawerOpen(false)), [router]);

  // A room has its composer here, and its own way back.
  if (inRoom) return null;
  return (
    <nav
      aria-label={t.navigation}
      className="fixed inset-x-0 bottom-0 z-30 flex h-14 border-t bg-panel md:hidden"
    >
      {places.map((place) => (
        <Link key={place.id} to={place.to} className={tabStyle}>
          <place.icon className="size-5" />
          {place.label}
          <Waiting at={place.id} className="absolute top-1 left-1/2 ml-1.5" />
        </Link>
      ))}
      <button type="button" className={tabStyle} onClick={() => setDrawerOpen(true)}>
        <Menu className="size-5" />
        {t.menu}
      </button>
      {drawerOpen && (
        <Modal
          label={t.menu}
          onClose={() => setDrawerOpen(false)}
          className="inset-y-0 right-0 w-72"
        >
          <Sidebar onSearch={onSearch} />
        </Modal>
      )}
    </nav>
  );
}

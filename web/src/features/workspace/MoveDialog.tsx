import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { useAction, usePages } from "@/api/hooks";
import type { OpenResource, Resource } from "@/api/types";
import { IconButton } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { FormDialog } from "@/ui/Dialog";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { navItemStyle } from "@/ui/Nav";
import { presentResource } from "./kinds";
import { useMessages } from "./messages";

interface Choosing {
  moving: OpenResource;
  chosen?: string;
  onChoose: (id: string) => void;
}

export function MoveDialog({ resource, onClose }: { resource: OpenResource; onClose: () => void }) {
  const t = useMessages();
  const present = resource.path.at(-1)?.id;
  const [chosen, setChosen] = useState(present);
  const move = useAction("resource.move", onClose);
  return (
    <FormDialog
      title={t.moveTitle(resource.title)}
      description={t.moveHint}
      submit={t.move}
      disabled={chosen === present}
      change={move}
      onSubmit={() => move.mutate({ id: resource.id, parent: chosen ?? "" })}
      onClose={onClose}
    >
      <div className="h-72 overflow-y-auto rounded-lg border p-1">
        <Places moving={resource} chosen={chosen} onChoose={setChosen} />
      </div>
    </FormDialog>
  );
}

function Places({ parent, ...choosing }: Choosing & { parent?: string }) {
  const places = usePages("resource.list", parent ? { parent, kinds: ["folder", "page"] } : {});
  return (
    <div className={cn(parent && "ml-4")}>
      <Loaded query={places}>
        {(items) => (
          <ul>
            {items
              .filter(({ id }) => id !== choosing.moving.id)
              .map((place) => (
                <Place key={place.id} place={place} {...choosing} />
              ))}
          </ul>
        )}
      </Loaded>
      <LoadMore query={places} />
    </div>
  );
}

function Place({ place, ...choosing }: Choosing & { place: Resource }) {
  const t = useMessages();
  const [open, setOpen] = useState(choosing.moving.path.some(({ id }) => id === place.id));
  const { Icon } = presentResource(place.id);
  return (
    <li>
      <div className="flex items-center">
        <IconButton
          icon={ChevronRight}
          label={t.toggle(place.title)}
          aria-expanded={open}
          className={cn("size-6 aria-expanded:rotate-90", !place.hasChildren && "invisible")}
          onClick={() => setOpen(!open)}
        />
        <button
          type="button"
          aria-pressed={choosing.chosen === place.id}
          className={cn(
            navItemStyle,
            "text-ink aria-pressed:bg-accent-soft aria-pressed:text-accent",
          )}
          onClick={() => choosing.onChoose(place.id)}
        >
          <Icon />
          <span className="truncate">{place.title}</span>
        </button>
      </div>
      {open && <Places parent={place.id} {...choosing} />}
    </li>
  );
}

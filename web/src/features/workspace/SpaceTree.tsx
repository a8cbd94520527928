import { Link } from "@tanstack/react-router";
import { ChevronRight, Plus } from "lucide-react";
import { useState } from "react";
import { useAll, usePages } from "@/api/hooks";
import { useMe } from "@/api/me";
import type { Resource } from "@/api/types";
import { IconButton } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { NavGroup, navItemStyle } from "@/ui/Nav";
import { useDialog } from "@/ui/useDialog";
import { presentResource } from "./kinds";
import { useMessages } from "./messages";
import { NewSpaceDialog } from "./NewSpaceDialog";

/** The sidebar's spaces. A node's children are fetched when it is first opened. */
export function SpaceTree() {
  const t = useMessages();
  const dialog = useDialog();
  const spaces = useAll("resource.list", {});
  const add = useMe().role !== "guest" && (
    <IconButton
      icon={Plus}
      label={t.newSpace}
      className="size-6"
      onClick={() => dialog.show(<NewSpaceDialog onClose={dialog.close} />)}
    />
  );

  return (
    <>
      <NavGroup title={t.spaces} action={add}>
        {spaces.data?.map((space) => (
          <TreeNode key={space.id} resource={space} />
        ))}
      </NavGroup>
      {dialog.element}
    </>
  );
}

function TreeNode({ resource }: { resource: Resource }) {
  const t = useMessages();
  const [open, setOpen] = useState(false);
  const { Icon, link } = presentResource(resource);
  return (
    <li>
      <div className="relative">
        <Link {...link} className={cn(navItemStyle, "pr-8")}>
          <Icon />
          <span className="truncate">{resource.title}</span>
        </Link>
        <IconButton
          icon={ChevronRight}
          label={t.toggle(resource.title)}
          aria-expanded={open}
          className="absolute inset-y-0 right-0 my-auto size-6 aria-expanded:rotate-90"
          onClick={() => setOpen(!open)}
        />
      </div>
      {open && <Branch parent={resource.id} />}
    </li>
  );
}

function Branch({ parent }: { parent: string }) {
  const t = useMessages();
  const children = usePages("resource.list", { parent, limit: 50 });
  return (
    <div className="mt-px ml-4 border-l pl-1">
      <Loaded
        query={children}
        empty={<p className="px-2 py-1.5 text-xs text-muted">{t.noPages}</p>}
      >
        {(items) => (
          <NavGroup>
            {items.map((child) => (
              <TreeNode key={child.id} resource={child} />
            ))}
          </NavGroup>
        )}
      </Loaded>
      <LoadMore query={children} />
    </div>
  );
}

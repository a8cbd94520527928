import type { ReactNode } from "react";
import { cn } from "./cn";

/** One line of the sidebar. The router marks the link to the open screen as active. */
export const navItemStyle = cn(
  "flex h-7.5 w-full min-w-0 items-center gap-2 rounded-md px-2 text-muted -outline-offset-2",
  "hover:bg-hover hover:text-ink pointer-coarse:h-10",
  "data-[status=active]:bg-selected data-[status=active]:font-medium data-[status=active]:text-ink",
);

export function NavGroup(props: { title?: string; action?: ReactNode; children: ReactNode }) {
  return (
    <div>
      {props.title && (
        <div className="flex h-7 items-center justify-between pl-2 text-xs font-medium text-muted">
          {props.title}
          {props.action}
        </div>
      )}
      <ul className="space-y-px">{props.children}</ul>
    </div>
  );
}

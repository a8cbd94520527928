import { Link, type LinkOptions } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { cn } from "./cn";

export function List({ children }: { children: ReactNode }) {
  return <ul className="divide-y overflow-hidden card">{children}</ul>;
}

const rowStyle = "flex min-h-11 items-center gap-3 px-3.5 py-2.5";

/** One line of a List. With `link`, the whole row is that link. */
export function Row(props: {
  icon?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  link?: LinkOptions;
  /** Badges, times and buttons at the end of the row. */
  children?: ReactNode;
}) {
  const content = (
    <>
      {props.icon}
      <div className="min-w-0 flex-1">
        <div className="truncate font-medium">{props.title}</div>
        {props.detail && <div className="truncate text-[13px] text-muted">{props.detail}</div>}
      </div>
      <div className="flex shrink-0 items-center gap-2 text-xs text-muted">{props.children}</div>
    </>
  );

  if (!props.link) return <li className={rowStyle}>{content}</li>;
  return (
    <li>
      <Link {...props.link} className={cn(rowStyle, "-outline-offset-2 hover:bg-hover")}>
        {content}
      </Link>
    </li>
  );
}

import type { ReactNode } from "react";
import { AgentAvatar, Avatar } from "@/ui/Avatar";
import { Markdown } from "@/ui/Markdown";

/** Something said, under the picture and name of whoever said it. */
export function Speaker(props: {
  name: string;
  isAgent?: boolean;
  /** Follows the name. */
  detail?: ReactNode;
  /** It goes on from what they said just above, so their picture and name are left out. */
  continues?: boolean;
  children: ReactNode;
}) {
  if (props.continues) return <div className="pl-9.5">{props.children}</div>;
  return (
    <div className="flex gap-2.5">
      <div className="flex pt-0.5">
        {props.isAgent ? <AgentAvatar /> : <Avatar name={props.name} />}
      </div>
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-baseline gap-x-2 text-xs text-muted">
          <span className="text-sm font-semibold wrap-anywhere text-ink">{props.name}</span>
          {props.detail}
        </div>
        {props.children}
      </div>
    </div>
  );
}

/** Markdown as a chat has it: close together, and with each line break kept. */
export function Words({ text }: { text: string }) {
  return (
    <Markdown
      text={text}
      className="leading-normal *:my-1.5 *:first:mt-0 *:last:mb-0 [&_li]:my-0.5 [&_p]:whitespace-pre-line [&_p_br]:hidden"
    />
  );
}

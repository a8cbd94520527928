import type { LucideIcon } from "lucide-react";
import { useId, type ReactNode } from "react";
import { cn } from "./cn";

/** A titled box. An urgent one is waiting for the reader to do something. */
export function Card(props: {
  icon: LucideIcon;
  title: string;
  urgent?: boolean;
  aside?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <article
      aria-labelledby={id}
      className={cn("overflow-hidden card", props.urgent && "border-warning/40")}
    >
      <header
        className={cn(
          "flex items-center gap-2 px-4 py-2.5",
          props.urgent ? "bg-warning-soft" : "border-b",
        )}
      >
        <props.icon className={props.urgent ? "text-warning" : "text-muted"} />
        <h2 id={id} className="min-w-0 flex-1 font-semibold wrap-anywhere">
          {props.title}
        </h2>
        <div className="flex items-center gap-2 text-xs text-muted">{props.aside}</div>
      </header>
      <div className="flex flex-col gap-3.5 p-4">{props.children}</div>
    </article>
  );
}

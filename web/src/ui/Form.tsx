import type { ReactNode } from "react";
import { cn } from "./cn";

/** A column of fields. The browser checks them before `onSubmit` runs. */
export function Form(props: { onSubmit: () => void; className?: string; children: ReactNode }) {
  return (
    <form
      className={cn("flex flex-col gap-4", props.className)}
      onSubmit={(event) => {
        event.preventDefault();
        // React bubbles events out of dialogs, into any form that opened them.
        event.stopPropagation();
        props.onSubmit();
      }}
    >
      {props.children}
    </form>
  );
}

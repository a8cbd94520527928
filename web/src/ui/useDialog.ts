import { useState, type ReactNode } from "react";

/** Lets a component show one dialog at a time: render `element`, and call `show` with the dialog. */
export function useDialog() {
  const [element, show] = useState<ReactNode>(null);
  return { element, show, close: () => show(null) };
}

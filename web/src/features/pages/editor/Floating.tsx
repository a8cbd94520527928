import { autoUpdate, computePosition, flip, offset, shift, type Placement } from "@floating-ui/dom";
import { posToDOMRect, type Editor } from "@tiptap/core";
import { useLayoutEffect, useRef, type ComponentProps } from "react";
import { createPortal } from "react-dom";
import { cn } from "@/ui/cn";

/** A box that floats beside a range of the editor's text. */
export function Floating({
  editor,
  from,
  to,
  placement,
  className,
  ...props
}: ComponentProps<"div"> & { editor: Editor; from: number; to: number; placement: Placement }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const range = { getBoundingClientRect: () => posToDOMRect(editor.view, from, to) };
    const middleware = [offset(6), flip({ padding: 8 }), shift({ padding: 8 })];
    return autoUpdate(range, element, () => {
      void computePosition(range, element, { placement, middleware, strategy: "fixed" }).then(
        ({ x, y }) => Object.assign(element.style, { left: `${x}px`, top: `${y}px` }),
      );
    });
  }, [editor, from, to, placement]);

  return createPortal(
    <div ref={box} className={cn("fixed top-0 left-0 floating z-40 p-1", className)} {...props} />,
    document.body,
  );
}

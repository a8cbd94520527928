import { useEffect, useState, type RefObject } from "react";

/** The text that is selected inside an element, or "". */
export function useSelectedText(within: RefObject<HTMLElement | null>): string {
  const [text, setText] = useState("");
  useEffect(() => {
    function follow() {
      const selection = document.getSelection();
      const ends = [selection?.anchorNode, selection?.focusNode];
      const inside = ends.every((end) => end && within.current?.contains(end));
      setText(inside ? (selection?.toString().trim() ?? "") : "");
    }
    document.addEventListener("selectionchange", follow);
    return () => document.removeEventListener("selectionchange", follow);
  }, [within]);
  return text;
}

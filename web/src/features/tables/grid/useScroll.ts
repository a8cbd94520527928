import { useState } from "react";
import { useDebounced } from "@/lib/useDebounced";

export const lineHeight = 32;

/**
 * How many lines one scrolling box can hold. Browsers lay out some 33 million device pixels, and
 * Firefox 10,000 grid tracks. A longer table is shown in parts.
 */
const partSize = CSS.supports("-moz-appearance", "none")
  ? 9000
  : Math.min(1_010_000, 10_000 * Math.floor(3300 / lineHeight / devicePixelRatio));

/** Lines load this far ahead of the screen, and the grid hears of scrolling in steps of it. */
const margin = 25;

/** Knows which lines are on or near the screen. */
export function useScroll() {
  const [first, setFirst] = useState(0);
  const [step, setStep] = useState(0);
  // Dragging the scroll bar passes thousands of rows that nobody will read.
  const top = first + useDebounced(step, 40) * margin;
  const span: [number, number] = [top - margin, top + 2 * margin + window.innerHeight / lineHeight];

  return {
    span,
    onScroll: (box: HTMLElement) => setStep(Math.floor(box.scrollTop / lineHeight / margin)),
    turn: (parts: number) => setFirst(first + parts * partSize),

    /** The part of so many lines that the grid holds. */
    part(lines: number) {
      if (first > 0 && first >= lines) setFirst(0); // A filter has made the table shorter.
      return { first, size: Math.max(0, Math.min(partSize, lines - first)) };
    },
  };
}

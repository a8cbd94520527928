import { diffLines, diffWordsWithSpace, type Change } from "diff";
import { useMemo } from "react";
import { useMessages } from "./messages";

const timeout = 200;
const contextLines = 2;

/** Finds the lines that changed, and then the words within them. */
function compare(before: string, after: string): Change[] {
  const replaced = (from: string, to: string) => [
    { value: from, removed: true, added: false, count: 1 },
    { value: to, removed: false, added: true, count: 1 },
  ];
  const lines = diffLines(before, after, { timeout }) ?? replaced(before, after);
  return lines.flatMap((part, index) => {
    const [previous, next] = [lines[index - 1], lines[index + 1]];
    if (part.removed && next?.added) return [];
    if (!part.added || !previous?.removed) return [part];
    return diffWordsWithSpace(previous.value, part.value, { timeout }) ?? [previous, part];
  });
}

/** Leaves out the middle of a long stretch that did not change. */
function abridge(text: string): string {
  const lines = text.split("\n");
  const kept = contextLines + 1;
  if (lines.length <= 2 * kept + 2) return text;
  return [...lines.slice(0, kept), "⋯", ...lines.slice(-kept)].join("\n");
}

export function Diff({ before, after }: { before: string; after: string }) {
  const t = useMessages();
  const parts = useMemo(() => compare(before, after), [before, after]);
  if (before === after) return <p className="text-muted">{t.noChanges}</p>;
  return (
    <div className="leading-relaxed wrap-anywhere whitespace-pre-wrap">
      {parts.map(({ value, added, removed }, index) => {
        if (added)
          return (
            <ins key={index} className="bg-success-soft text-success no-underline">
              {value}
            </ins>
          );
        if (removed)
          return (
            <del key={index} className="bg-danger-soft text-danger">
              {value}
            </del>
          );
        return abridge(value);
      })}
    </div>
  );
}

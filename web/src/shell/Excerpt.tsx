/** A line or two of what a search found, with the words that were typed picked out. */
export function Excerpt({ text, words }: { text: string; words: string[] }) {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${escaped.join("|")})`, "i"));
  return (
    <div className="line-clamp-2 text-xs wrap-anywhere text-muted">
      {parts.map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <mark key={index} className="rounded-xs bg-warning-soft font-medium text-ink">
            {part}
          </mark>
        ),
      )}
    </div>
  );
}

/** Tidies a fragment of Markdown, which is cut too freely to be parsed. */
export function withoutMarks(markdown: string): string {
  return markdown.replace(/\[([^\]]*)\]\([^)]*\)|\*\*|~~|`|^#+ /gm, "$1");
}

import { lazy, Suspense } from "react";
import { cn } from "./cn";
import { Skeleton } from "./Loaded";

// The parser is the largest library in the app, so it loads only when there is text to show.
const MarkdownBody = lazy(() => import("./MarkdownBody"));

export function Markdown({ text, className }: { text: string; className?: string }) {
  return (
    <Suspense fallback={<Skeleton />}>
      <div className={cn("prose prose-sm max-w-none wrap-break-word", className)}>
        <MarkdownBody text={text} />
      </div>
    </Suspense>
  );
}

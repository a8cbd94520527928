import { NodeViewWrapper, ReactNodeViewRenderer, type NodeViewProps } from "@tiptap/react";
import { lazy, Suspense } from "react";
import { Skeleton } from "@/ui/Loaded";
import { embedOf } from "../addresses";
import { Embed } from "./schema";

const EmbeddedTable = lazy(async () => ({
  default: (await import("@/features/tables/EmbeddedTable")).EmbeddedTable,
}));

function EmbedView({ node }: NodeViewProps) {
  const table = embedOf(String(node.attrs.href));
  return (
    <NodeViewWrapper data-embed className="not-prose my-4 text-sm whitespace-normal">
      <Suspense fallback={<Skeleton />}>{table && <EmbeddedTable {...table} />}</Suspense>
    </NodeViewWrapper>
  );
}

/** A live table inside a page. Its keys and clicks are its own, and not the editor's. */
export const LiveEmbed = Embed.extend({
  addNodeView: () =>
    ReactNodeViewRenderer(EmbedView, { stopEvent: () => true, ignoreMutation: () => true }),
});

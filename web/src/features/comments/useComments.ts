import { useLocation } from "@tanstack/react-router";
import { useState } from "react";
import type { Input, Item } from "@/api/actions";
import { useAll } from "@/api/hooks";
import { shownData } from "@/ui/Loaded";

export type Thread = Item<"comment.list">;
export type Anchor = Pick<Input<"comment.create">, "quote" | "block">;

interface Panel {
  /** What the comment being written is about. */
  anchor?: Anchor;
  /** The Markdown that it starts with. */
  draft?: string;
  /** The comment to bring into view. */
  focus?: string;
}

/** A resource's comments, and the state of the panel that shows them. */
export function useComments(resource: string) {
  // The inbox links to a comment by putting its id after the "#".
  const { hash } = useLocation();
  const [panel, setPanel] = useState<Panel | undefined>(hash ? { focus: hash } : undefined);
  const query = useAll("comment.list", { resource });
  return { resource, query, threads: shownData(query), panel, setPanel };
}

export type Comments = ReturnType<typeof useComments>;

import { Fragment, type Node } from "@tiptap/pm/model";
import type { Transaction } from "@tiptap/pm/state";
import { align } from "./align";

/** Turns the document into `blocks` by small steps, so that the caret and undo keep their places. */
export function patch(tr: Transaction, blocks: readonly Node[]) {
  patchChildren(tr, 0, tr.doc.children, blocks);
}

function patchChildren(
  tr: Transaction,
  start: number,
  before: readonly Node[],
  after: readonly Node[],
) {
  let position = start;
  for (const { from, to, same } of align(before, after)) {
    const old = from === undefined ? undefined : before[from];
    const fresh = to === undefined ? undefined : after[to];
    if (old && fresh && !same) patchNode(tr, position, old, fresh);
    else if (!same) tr.replaceWith(position, position + (old?.nodeSize ?? 0), Fragment.from(fresh));
    position += fresh?.nodeSize ?? 0;
  }
}

function patchNode(tr: Transaction, position: number, old: Node, fresh: Node) {
  if (old.isLeaf || !old.sameMarkup(fresh) || !keepsItsOpening(old, fresh)) {
    tr.replaceWith(position, position + old.nodeSize, fresh);
  } else if (old.isTextblock) {
    patchText(tr, position + 1, old.content, fresh.content);
  } else {
    patchChildren(tr, position + 1, old.children, fresh.children);
  }
}

/** A list item must start with a paragraph at every step, so its first child must stay first. */
function keepsItsOpening(old: Node, fresh: Node): boolean {
  if (!old.type.name.endsWith("Item")) return true;
  const [first] = align(old.children, fresh.children);
  return first?.from === 0 && first.to === 0;
}

function patchText(tr: Transaction, position: number, old: Fragment, fresh: Fragment) {
  const start = old.findDiffStart(fresh);
  const end = old.findDiffEnd(fresh);
  if (start === null || !end) return;
  // In "aa" → "aaa" the common start and the common end overlap.
  const overlap = Math.max(0, start - Math.min(end.a, end.b));
  tr.replaceWith(position + start, position + end.a + overlap, fresh.cut(start, end.b + overlap));
}

import { Fragment, type Node } from "@tiptap/pm/model";
import { writeBlock } from "../markdown/write";
import { align } from "./align";

// The server merges saves. This merges only what was typed while one was on its way.

interface Merged {
  nodes: Node[];
  /** Whether both sides changed one block, so that it is now there twice. */
  clashed: boolean;
}

/** Merges three ways, by block. Nothing that either side wrote is dropped. */
export function merge(
  base: readonly Node[],
  mine: readonly Node[],
  theirs: readonly Node[],
): Merged {
  const [my, their] = [changes(base, mine), changes(base, theirs)];
  const merged: Merged = { nodes: [], clashed: false };
  for (let index = 0; index <= base.length; index++) {
    const added = my.added.get(index) ?? [];
    const others = their.added.get(index)?.filter((node) => !added.some((own) => own.eq(node)));
    merged.nodes.push(...added, ...(others ?? []));

    const original = base[index];
    if (!original) break;
    const { nodes, clashed } = mergeOne(original, my.now.get(index), their.now.get(index));
    merged.nodes.push(...nodes);
    merged.clashed ||= clashed;
  }
  return merged;
}

/** What each node of the base is now, and what was added in front of it. */
function changes(base: readonly Node[], side: readonly Node[]) {
  const now = new Map<number, Node>();
  const added = new Map<number, Node[]>();
  let next = 0;
  for (const { from, to } of align(base, side)) {
    const node = to === undefined ? undefined : side[to];
    if (from !== undefined) next = from + 1;
    if (node && from !== undefined) now.set(from, node);
    else if (node) added.set(next, [...(added.get(next) ?? []), node]);
  }
  return { now, added };
}

function mergeOne(base: Node, mine?: Node, theirs?: Node): Merged {
  const take = (node?: Node) => ({ nodes: node ? [node] : [], clashed: false });
  if (theirs?.eq(base)) return take(mine);
  if (!mine || readsAlike(mine, base)) return take(theirs);
  if (!theirs || readsAlike(mine, theirs)) return take(mine);

  if (!mine.isTextblock && !mine.isLeaf && mine.type === base.type && theirs.type === base.type) {
    const inner = merge(base.children, mine.children, theirs.children);
    const content = Fragment.from(inner.nodes);
    if (mine.type.validContent(content) && !(inner.clashed && mine.type.name === "tableRow")) {
      const shell = mine.sameMarkup(base) ? theirs : mine;
      return { nodes: [shell.copy(content)], clashed: inner.clashed };
    }
  }
  return { nodes: [theirs, mine], clashed: true };
}

/** Whether two nodes differ only in what Markdown cannot hold, such as a space at the end. */
function readsAlike(a: Node, b: Node): boolean {
  return a.eq(b) || (a.sameMarkup(b) && writeBlock(a) === writeBlock(b));
}

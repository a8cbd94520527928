import type { Node, Schema } from "@tiptap/pm/model";
import { align } from "../sync/align";
import { readBlock } from "./read";
import { parse } from "./syntax";
import { writeBlock } from "./write";

// A page's Markdown is other people's work too. So each top-level block remembers its own text,
// and only a block that was edited is written anew.

export interface Block {
  node: Node;
  text: string;
  /** Where the text starts in the page's Markdown. */
  offset: number;
  /** What lies between this block and the one before. */
  gap: string;
}

export interface Source {
  markdown: string;
  /** What comes before the first block and after the last. */
  lead: string;
  tail: string;
  blocks: Block[];
}

/** Cuts Markdown into blocks. If it starts with `hidden`, that is kept but is not among them. */
export function readSource(markdown: string, schema: Schema, hidden = ""): Source {
  const skipped = markdown.startsWith(hidden) ? hidden.length : 0;
  // The parser does not count a byte order mark.
  const origin = markdown.startsWith("\uFEFF") ? 1 : 0;
  const blocks: Block[] = [];
  let end = 0;
  for (const child of parse(markdown).children) {
    const start = origin + (child.position?.start.offset ?? 0);
    if (start < skipped) continue;
    // Indentation belongs to its block: a list's later lines are measured from it.
    const between = markdown.slice(end, start);
    const gap = between.replace(/[ \t]+$/, "");
    const offset = end + gap.length;
    end = Math.max(offset, origin + (child.position?.end.offset ?? 0));
    const text = markdown.slice(offset, end);
    blocks.push({ node: schema.nodeFromJSON(readBlock(child, text)), text, offset, gap });
  }
  if (blocks[0]) return { markdown, lead: blocks[0].gap, tail: markdown.slice(end), blocks };
  return { markdown, lead: skipped ? `${markdown}\n` : "", tail: "\n", blocks };
}

/** The Markdown of a document that began as `source`. */
export function writeSource(doc: Node, source: Source): string {
  const newline = source.markdown.includes("\r\n") ? "\r\n" : "\n";
  const pieces = writePieces(doc, source, newline);
  if (pieces.length === 0) return source.blocks.length === 0 ? source.markdown : source.lead;

  const parts = pieces.map((piece, index) => {
    const previous = pieces[index - 1];
    if (!previous) return piece.text;
    const wereNeighbours = piece.was !== undefined && previous.was === piece.was - 1;
    const gap = wereNeighbours ? source.blocks[piece.was ?? 0]?.gap : undefined;
    const keep =
      gap !== undefined && ((previous.same && piece.same) || separates(previous, gap, piece));
    return (keep ? gap : newline + newline) + piece.text;
  });
  return source.lead + parts.join("") + source.tail;
}

interface Piece {
  text: string;
  /** The place in the source of the block that this is, or was before an edit. */
  was?: number;
  same?: boolean;
}

function writePieces(doc: Node, { blocks }: Source, newline: string): Piece[] {
  const pairs = align(
    blocks.map(({ node }) => node),
    doc.children,
  );
  const taken = new Set(pairs.filter(({ same }) => same).map(({ from }) => from));
  const loose = blocks.filter((_, index) => !taken.has(index));

  const pieces: Piece[] = [];
  for (const { from, to, same } of pairs) {
    if (to === undefined) continue;
    const node = doc.child(to);
    const original = from === undefined ? undefined : blocks[from];
    // A block that was moved is not paired with itself, but is still the same.
    const kept = same ? original : loose.find((block) => block.node.eq(node));
    const text = kept?.text ?? rewrite(node, original, pieces.at(-1)).replaceAll("\n", newline);
    if (text) pieces.push({ text, was: from, same });
  }
  return pieces;
}

const bullets = ["-", "*", "+"] as const;

function rewrite(node: Node, original?: Block, previous?: Piece): string {
  const bulletOf = (text = "") => bullets.find((bullet) => text.startsWith(`${bullet} `));
  // Two lists in a row would be read as one if they shared a bullet.
  const bullet = [bulletOf(original?.text), ...bullets].find(
    (bullet) => bullet && bullet !== bulletOf(previous?.text),
  );
  // At the top of a page, three dashes would open front matter.
  const style = { bullet, rule: previous ? "-" : "*" } as const;
  const text = writeBlock(node, style);
  // An edit that Markdown cannot hold, such as a space at the end, leaves the block as it was.
  const unchanged = original && text === writeBlock(original.node, style);
  return unchanged ? original.text.replaceAll("\r\n", "\n") : text;
}

/** Whether a gap still keeps two blocks apart. A single line end does so only for some. */
function separates(first: Piece, gap: string, second: Piece): boolean {
  if (/\n\s*\n/.test(gap)) return true;
  const count = (markdown: string) => parse(markdown).children.length;
  return count(first.text + gap + second.text) === count(first.text) + count(second.text);
}

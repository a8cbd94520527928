import type { Mark, Node } from "@tiptap/pm/model";
import type { AlignType, BlockContent, List, PhrasingContent, Table } from "mdast";
import type { Options } from "mdast-util-to-markdown";
import { print } from "./syntax";

// From the editor's nodes to Markdown.

/** The Markdown of one block. It is empty for one that Markdown cannot hold: an empty line. */
export function writeBlock(node: Node, options?: Options): string {
  return print({ type: "root", children: block(node) }, options);
}

const attribute = (owner: Node | Mark, name: string) => owner.attrs[name] as string | null;

function block(node: Node): BlockContent[] {
  switch (node.type.name) {
    case "paragraph": {
      const children = inline(node);
      return children.length > 0 ? [{ type: "paragraph", children }] : [];
    }
    case "heading":
      return [{ type: "heading", depth: node.attrs.level as 1, children: inline(node) }];
    case "blockquote":
      return [{ type: "blockquote", children: node.children.flatMap(block) }];
    case "horizontalRule":
      return [{ type: "thematicBreak" }];
    case "codeBlock": {
      const [lang, meta] = [attribute(node, "language"), attribute(node, "meta")];
      return [{ type: "code", lang, meta, value: node.textContent }];
    }
    case "bulletList":
    case "orderedList":
    case "taskList":
      return list(node);
    case "table":
      return [table(node)];
    case "embed": {
      const title = { type: "text", value: attribute(node, "title") ?? "" } as const;
      const url = attribute(node, "href") ?? "";
      return [{ type: "paragraph", children: [{ type: "link", url, children: [title] }] }];
    }
    case "source":
      return [{ type: "html", value: node.textContent }];
    default:
      return node.children.flatMap(block);
  }
}

function list(node: Node): List[] {
  const spread = node.attrs.loose === true;
  const children = node.children
    .map((item) => ({
      type: "listItem" as const,
      spread,
      checked: item.attrs.checked as boolean | undefined,
      children: item.children.flatMap(block),
    }))
    // Markdown has no empty to-do.
    .filter((item) => item.checked === undefined || item.children.length > 0);
  const ordered = node.type.name === "orderedList";
  const start = node.attrs.start as number | undefined;
  return children.length > 0 ? [{ type: "list", ordered, start, spread, children }] : [];
}

function table(node: Node): Table {
  return {
    type: "table",
    align: node.firstChild?.children.map((cell) => cell.attrs.align as AlignType),
    children: node.children.map((row) => ({
      type: "tableRow",
      children: row.children.map((cell) => ({
        type: "tableCell",
        children: inline(cell.child(0), "html"),
      })),
    })),
  };
}

/** A piece of a line, and the marks that have yet to be wrapped around it. */
interface Run {
  content: PhrasingContent;
  marks: readonly Mark[];
}

const wrappers: Record<string, "strong" | "emphasis" | "delete" | undefined> = {
  bold: "strong",
  italic: "emphasis",
  strike: "delete",
};

function inline(parent: Node, lineBreak?: string): PhrasingContent[] {
  const runs = parent.children.map((node) => ({
    content: leaf(node, lineBreak),
    marks: node.marks.filter(({ type }) => type.name === "link" || type.name in wrappers),
  }));
  return splitSpace(nest(runs)).inside;
}

function leaf(node: Node, lineBreak?: string): PhrasingContent {
  if (node.type.name === "image") {
    const [alt, title] = [attribute(node, "alt"), attribute(node, "title")];
    return { type: "image", url: attribute(node, "src") ?? "", alt, title };
  }
  if (node.type.name === "hardBreak") {
    const spelling = lineBreak ?? attribute(node, "spelling");
    if (spelling === "html") return { type: "html", value: "<br>" };
    return spelling === "soft" ? { type: "text", value: "\n" } : { type: "break" };
  }
  const has = (name: string) => node.marks.some((mark) => mark.type.name === name);
  const type = has("verbatim") ? "html" : has("code") ? "inlineCode" : "text";
  return { type, value: node.textContent };
}

/** Turns flat runs into a tree, with the mark that reaches furthest on the outside. */
function nest(runs: Run[]): PhrasingContent[] {
  const nested: PhrasingContent[] = [];
  let start = 0;
  for (let run = runs[0]; run; run = runs[start]) {
    const reach = (mark: Mark) => {
      let end = start;
      while (mark.isInSet(runs[end]?.marks ?? [])) end++;
      return end;
    };
    const mark = run.marks.toSorted((a, b) => reach(b) - reach(a))[0];
    if (!mark) {
      nested.push(run.content);
      start++;
      continue;
    }
    const marked = runs.slice(start, reach(mark));
    const inner = marked.map((run) => ({ ...run, marks: mark.removeFromSet(run.marks) }));
    nested.push(...wrap(mark, nest(inner)));
    start += marked.length;
  }
  return nested;
}

function wrap(mark: Mark, children: PhrasingContent[]): PhrasingContent[] {
  const type = wrappers[mark.type.name];
  if (!type) {
    const [url, title] = [attribute(mark, "href") ?? "", attribute(mark, "title")];
    return [{ type: "link", url, title, children }];
  }
  // Emphasis cannot start or end with a space.
  const { before, inside, after } = splitSpace(children);
  return [...before, ...(inside.length > 0 ? [{ type, children: inside }] : []), ...after];
}

/** Takes the spaces and line breaks off both ends. */
function splitSpace(nodes: PhrasingContent[]) {
  const parts = nodes.flatMap((node): PhrasingContent[] => {
    if (node.type !== "text") return [node];
    const start = node.value.length - node.value.replace(/^[ \t\n]+/, "").length;
    const end = Math.max(start, node.value.replace(/[ \t\n]+$/, "").length);
    return [node.value.slice(0, start), node.value.slice(start, end), node.value.slice(end)]
      .filter(Boolean)
      .map((value) => ({ type: "text", value }));
  });
  const shows = (node: PhrasingContent) =>
    node.type === "text" ? /[^ \t\n]/.test(node.value) : node.type !== "break";
  const [first, last] = [parts.findIndex(shows), parts.findLastIndex(shows)];
  if (first < 0) return { before: parts, inside: [], after: [] };
  return {
    before: parts.slice(0, first),
    inside: parts.slice(first, last + 1),
    after: parts.slice(last + 1),
  };
}

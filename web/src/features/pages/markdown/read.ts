import type { JSONContent } from "@tiptap/core";
import type { List, ListItem, PhrasingContent, RootContent, Table } from "mdast";
import { embedOf, isSafeAddress } from "../addresses";
import { print } from "./syntax";

// From Markdown's syntax tree to the editor's nodes. What has no node stays as its own text.

type Marks = NonNullable<JSONContent["marks"]>;

const markNames = { strong: "bold", emphasis: "italic", delete: "strike" };

function text(value: string, marks: Marks = []): JSONContent[] {
  return value ? [{ type: "text", text: value.replaceAll("\r\n", "\n"), marks }] : [];
}

/** Reads one top-level block, whose Markdown is `source`. */
export function readBlock(node: RootContent, source: string): JSONContent {
  const [link, ...others] = node.type === "paragraph" ? node.children : [];
  if (link?.type === "link" && others.length === 0 && embedOf(link.url)) {
    const title = inline(link.children).map((part) => part.text);
    return { type: "embed", attrs: { href: link.url, title: title.join("") } };
  }
  return block(node, source);
}

function block(node: RootContent, source?: string): JSONContent {
  switch (node.type) {
    case "paragraph":
      return { type: "paragraph", content: inline(node.children) };
    case "heading":
      return { type: "heading", attrs: { level: node.depth }, content: inline(node.children) };
    case "blockquote":
      return { type: "blockquote", content: blocks(node.children) };
    case "thematicBreak":
      return { type: "horizontalRule" };
    case "code": {
      const attrs = { language: node.lang, meta: node.meta };
      return { type: "codeBlock", attrs, content: text(node.value) };
    }
    case "list":
      return list(node);
    case "table":
      return table(node);
    default:
      return { type: "source", content: text(source ?? print(node)) };
  }
}

function blocks(nodes: RootContent[]): JSONContent[] {
  return nodes.length > 0 ? nodes.map((node) => block(node)) : [{ type: "paragraph" }];
}

function list(node: List): JSONContent {
  const tasks = !node.ordered && node.children.every((item) => item.checked != null);
  const loose = !!node.spread || node.children.some((item) => item.spread);
  return {
    type: tasks ? "taskList" : node.ordered ? "orderedList" : "bulletList",
    attrs: { start: node.start ?? 1, loose },
    content: node.children.map((item) => listItem(item, tasks)),
  };
}

function listItem({ children, checked }: ListItem, task: boolean): JSONContent {
  const content = blocks(children);
  if (content[0]?.type !== "paragraph") content.unshift({ type: "paragraph" });
  if (task) return { type: "taskItem", attrs: { checked }, content };

  // Only a list of nothing but to-dos has tick boxes.
  const box = checked == null ? "" : `[${checked ? "x" : " "}] `;
  content[0]?.content?.unshift(...text(box, [{ type: "verbatim" }]));
  return { type: "listItem", content };
}

function table({ children: rows, align }: Table): JSONContent {
  const width = Math.max(...rows.map((row) => row.children.length));
  const cell = (row: number, column: number) => ({
    type: row === 0 ? "tableHeader" : "tableCell",
    attrs: { align: align?.[column] ?? null },
    content: [{ type: "paragraph", content: inline(rows[row]?.children[column]?.children ?? []) }],
  });
  return {
    type: "table",
    content: rows.map((_, row) => ({
      type: "tableRow",
      content: Array.from({ length: width }, (_, column) => cell(row, column)),
    })),
  };
}

function inline(nodes: PhrasingContent[], marks: Marks = []): JSONContent[] {
  const adding = (type: string, attrs?: Record<string, unknown>) => [
    ...marks.filter((mark) => mark.type !== type),
    { type, attrs },
  ];
  const lineBreak = (spelling: string) => ({ type: "hardBreak", attrs: { spelling }, marks });
  const lines = (value: string, marks: Marks) =>
    value
      .split(/\r\n|\r|\n/)
      .flatMap((line, index) => [...(index > 0 ? [lineBreak("soft")] : []), ...text(line, marks)]);

  return nodes.flatMap((node): JSONContent[] => {
    switch (node.type) {
      case "text":
        return lines(node.value, marks);
      case "strong":
      case "emphasis":
      case "delete":
        return inline(node.children, adding(markNames[node.type]));
      case "inlineCode":
        return text(node.value.replace(/\r?\n/g, " "), adding("code"));
      case "break":
        return [lineBreak("hard")];
      case "image":
        return [
          { type: "image", attrs: { src: node.url, alt: node.alt, title: node.title }, marks },
        ];
      case "html":
        return node.value === "<br>" ? [lineBreak("html")] : lines(node.value, adding("verbatim"));
      default:
        if (node.type === "link" && node.children.length > 0 && isSafeAddress(node.url)) {
          return inline(node.children, adding("link", { href: node.url, title: node.title }));
        }
        return lines(print(node), adding("verbatim"));
    }
  });
}

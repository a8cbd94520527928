import type { Nodes, Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { frontmatterFromMarkdown } from "mdast-util-frontmatter";
import { gfmFromMarkdown, gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown, type Options } from "mdast-util-to-markdown";
import { frontmatter } from "micromark-extension-frontmatter";
import { gfm } from "micromark-extension-gfm";

// The dialect of pages: CommonMark, GitHub's extensions and front matter.

export function parse(markdown: string): Root {
  return fromMarkdown(markdown, {
    extensions: [gfm({ singleTilde: false }), frontmatter()],
    mdastExtensions: [gfmFromMarkdown(), frontmatterFromMarkdown()],
  });
}

export function print(node: Nodes, options?: Options): string {
  // Padding a table's columns would turn an edit of one cell into an edit of every row.
  const extensions = [gfmToMarkdown({ tablePipeAlign: false })];
  return toMarkdown(node, { bullet: "-", rule: "-", extensions, ...options }).replace(/\n$/, "");
}

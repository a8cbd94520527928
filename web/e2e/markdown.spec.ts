import { expect, test } from "@playwright/test";
import { getSchema } from "@tiptap/core";
import type { Node } from "@tiptap/pm/model";
import { EditorState } from "@tiptap/pm/state";
import { Embed, schemaExtensions } from "../src/features/pages/editor/schema";
import { reread } from "../src/features/pages/markdown/reread";
import { readSource, writeSource } from "../src/features/pages/markdown/source";
import { writeBlock } from "../src/features/pages/markdown/write";
import { merge } from "../src/features/pages/sync/merge";
import { patch } from "../src/features/pages/sync/patch";

// The editor's Markdown and merging, on seeded random pages. None of it needs a browser.

const schema = getSchema([...schemaExtensions({ image: "", done: String }), Embed]);

const samples = [
  "plain words",
  "# Heading #",
  "Setext\n---",
  "_a_ __b__ ~~c~~ `d` ***e* f** **[`g`](/h 'i')**",
  "**中文：**紧跟，和 *强调*。",
  "soft\nbreak, hard  \nbreak, a<br>tag",
  "escaped \\* &amp; 2 * 3_000 <b>raw</b> [bad](javascript:x) https://example.com/a_b",
  "![alt](/a.png 'title') and [![b](/b.png)](/c)",
  "* one\n    * two\n* three",
  "3) loose\n\n4) list\n\n   more",
  "- [ ] open\n- [x] done\n  - nested",
  "+ [x] mixed\n+ list",
  "> quote\nlazy\n> - item\n>\n> <div>\n> html\n> </div>",
  "~~~js meta\ncode\n\n```\n~~~",
  "|a|b|\n|:-|-:|\n|1 \\| 2|`x`<br>y|\n|short|",
  "<script>\nalert(1)\n</script>",
  "note[^1] and [ref]\n\n[^1]: text\n\n[ref]: /x",
  "[Prices](/tables/tbl_1?embed=1)",
  "___",
];

function seeded(seed: number) {
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const among = (choices: string[]) => choices[below(choices.length)] ?? "";
  const blocks = Array.from(
    { length: 1 + below(8) },
    () => among(samples) + among(["\n\n", "\n \n\n"]),
  );
  const text = among(["", "\n", "\uFEFF", "---\na: 1\n---\n"]) + blocks.join("");
  return { below, markdown: text.replaceAll("\n", among(["\n", "\r\n"])) };
}

const nodesOf = (markdown: string) => readSource(markdown, schema).blocks.map(({ node }) => node);
const docOf = (nodes: readonly Node[]) => schema.node("doc", null, nodes);

/** Types a word at the end of some text, or in a new block. */
function type(doc: Node, word: string, below: (limit: number) => number): Node {
  const ends: number[] = [];
  doc.descendants((node, at) => {
    if (node.type.name === "paragraph") ends.push(at + node.nodeSize - 1);
  });
  const { tr } = EditorState.create({ doc });
  const end = ends[below(ends.length + 1)];
  if (end) return tr.insert(end, schema.text(` ${word}`)).doc;
  return tr.insert(doc.content.size, schema.node("paragraph", null, schema.text(word))).doc;
}

const seeds = Array.from({ length: 100 }, (_, index) => 7919 * (index + 1));

test("a block that is written anew reads back the same", () => {
  for (const sample of samples) {
    const nodes = nodesOf(sample);
    const written = nodes.map((node) => writeBlock(node)).join("\n\n");
    expect(docOf(nodesOf(written)).toJSON(), written).toEqual(docOf(nodes).toJSON());
  }
});

test("a page keeps its bytes, but for the block that was edited", () => {
  for (const seed of seeds) {
    const { markdown, below } = seeded(seed);
    const source = readSource(markdown, schema);
    const doc = docOf(source.blocks.map(({ node }) => node));
    doc.check();
    expect(writeSource(doc, source)).toBe(markdown);

    const edited = type(doc, "EDIT", below);
    const written = writeSource(edited, source);
    const block = source.blocks.find(({ node }, index) => !node.eq(edited.child(index)));
    const start = block?.offset ?? markdown.length - source.tail.length;
    const rest = markdown.slice(start + (block?.text.length ?? 0));
    expect(written).toContain("EDIT");
    expect(written.slice(0, start)).toBe(markdown.slice(0, start));
    expect(written.slice(written.length - rest.length)).toBe(rest);
  }
});

test("reading only what changed agrees with reading it all", () => {
  const insertions = [
    "word",
    "\n",
    "\n\n",
    "```",
    "\n- ",
    "    ",
    "\n===\n",
    "<!--",
    "\n|-|\n",
    "",
  ];
  let shortcuts = 0;
  for (const seed of seeds) {
    const { markdown, below } = seeded(seed);
    const old = readSource(markdown, schema);
    for (const insertion of insertions) {
      const at = below(markdown.length);
      const edited = markdown.slice(0, at) + insertion + markdown.slice(at + below(4));
      const quick = reread(old, edited, schema);
      if (!quick) continue;
      shortcuts++;
      expect(JSON.stringify(quick)).toBe(JSON.stringify(readSource(edited, schema)));
    }
  }
  expect(shortcuts).toBeGreaterThan(100);
});

test("a merge keeps what both sides typed, and the editor arrives at it", () => {
  for (const seed of seeds) {
    const { markdown, below } = seeded(seed);
    const base = docOf(nodesOf(markdown));
    const mine = type(type(base, "MINE1", below), "MINE2", below);
    const shortened = docOf(base.children.filter((_, index) => index === 0 || below(4) > 0));
    const theirs = type(shortened, "THEIRS", below);

    const { nodes, clashed } = merge(base.children, mine.children, theirs.children);
    const { tr } = EditorState.create({ doc: mine });
    patch(tr, nodes);
    expect(tr.doc.toJSON(), markdown).toEqual(docOf(nodes).toJSON());
    for (const word of ["MINE1", "MINE2", "THEIRS"]) {
      const copies = tr.doc.textContent.split(word).length - 1;
      expect(copies, `${word} in ${markdown}, clashed: ${String(clashed)}`).toBe(1);
    }
  }
});

test("a patch turns any page into any other", () => {
  for (const seed of seeds) {
    const { tr } = EditorState.create({ doc: docOf(nodesOf(seeded(seed).markdown)) });
    const target = nodesOf(seeded(seed + 1).markdown);
    patch(tr, target);
    expect(tr.doc.toJSON()).toEqual(docOf(target).toJSON());
  }
});

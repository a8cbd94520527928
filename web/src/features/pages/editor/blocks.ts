import { Extension, type Editor } from "@tiptap/core";
import { Slice, type Node } from "@tiptap/pm/model";
import { Plugin, Selection } from "@tiptap/pm/state";
import { readSource } from "../markdown/source";

// Things done to whole top-level blocks.

/** Where the block with this index starts. */
export function startOf(doc: Node, index: number): number {
  return doc.resolve(0).posAtIndex(index);
}

/** Swaps a block with its neighbour. The neighbour is what moves, so the caret stays in its text. */
export function moveBlock(editor: Editor, index: number, by: -1 | 1): boolean {
  const { doc, tr } = editor.state;
  const neighbour = index + by >= 0 ? doc.maybeChild(index + by) : null;
  if (!neighbour) return false;
  const from = startOf(doc, index + by);
  tr.delete(from, from + neighbour.nodeSize);
  tr.insert(startOf(tr.doc, index), neighbour);
  editor.view.dispatch(tr.scrollIntoView());
  return true;
}

export function addBlockAfter(editor: Editor, index: number, block: Node) {
  const { doc, tr } = editor.state;
  const at = startOf(doc, index + 1);
  tr.insert(at, block).setSelection(Selection.near(tr.doc.resolve(at + block.nodeSize), -1));
  editor.view.dispatch(tr);
  editor.view.focus();
}

export function removeBlock(editor: Editor, index: number) {
  const { doc, tr } = editor.state;
  editor.view.dispatch(tr.delete(startOf(doc, index), startOf(doc, index + 1)));
}

export const BlockEditing = Extension.create({
  name: "blockEditing",

  addKeyboardShortcuts() {
    const move = (by: -1 | 1) => () =>
      moveBlock(this.editor, this.editor.state.selection.$from.index(0), by);
    return { "Mod-Shift-ArrowUp": move(-1), "Mod-Shift-ArrowDown": move(1) };
  },

  /** Plain text that is pasted is read as Markdown. */
  addProseMirrorPlugins: () => [
    new Plugin({
      props: {
        clipboardTextParser(text, _context, plain, { state: { schema } }) {
          const asLines = plain || !text.trim().includes("\n");
          const nodes = asLines
            ? text
                .split(/\r?\n/)
                .map((line) => schema.node("paragraph", null, line ? schema.text(line) : []))
            : readSource(text, schema).blocks.map(({ node }) => node);
          const { content } = schema.topNodeType.create(null, nodes);
          const opens = (node: Node | null) => (node?.type.name === "paragraph" ? 1 : 0);
          return new Slice(content, opens(content.firstChild), opens(content.lastChild));
        },
      },
    }),
  ],
});

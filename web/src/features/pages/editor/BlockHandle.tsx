import type { Editor } from "@tiptap/core";
import { NodeSelection } from "@tiptap/pm/state";
import { ArrowDown, ArrowUp, Copy, GripVertical, MessageSquare, Plus, Trash2 } from "lucide-react";
import { useEffect, useState, type DragEvent } from "react";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { useMessages } from "../messages";
import { addBlockAfter, moveBlock, removeBlock, startOf } from "./blocks";

const handleStyle =
  "flex h-6 w-5 items-center justify-center rounded text-muted hover:bg-hover hover:text-ink";

/** Beside the block under the pointer: a button that adds one, and a grip to drag or to click. */
export function BlockHandle(props: { editor: Editor; onComment: (index: number) => void }) {
  const { editor } = props;
  const t = useMessages();
  const [menuOpen, setMenuOpen] = useState(false);
  const block = useHoveredBlock(editor, menuOpen);
  if (!block) return null;

  // Other people's saves shift the blocks, so the index is found at the moment of use.
  const withIndex = (use: (index: number) => unknown) => () => {
    const { doc } = editor.state;
    const index = doc.children.findIndex((_, i) => editor.view.nodeDOM(startOf(doc, i)) === block);
    if (index >= 0) use(index);
  };

  function drag(event: DragEvent, element: HTMLElement, index: number) {
    const { view, state } = editor;
    const selection = NodeSelection.create(state.doc, startOf(state.doc, index));
    view.dispatch(state.tr.setSelection(selection));
    event.dataTransfer.setData("text/plain", selection.node.textContent);
    event.dataTransfer.setDragImage(element, 0, 0);
    Object.assign(view, { dragging: { slice: selection.content(), move: true } });
  }

  const { schema } = editor;
  const slash = schema.node("paragraph", null, schema.text("/"));
  const top = block.getBoundingClientRect().top - editor.view.dom.getBoundingClientRect().top;
  return (
    <div className="absolute -left-11 flex pr-1 max-md:hidden" style={{ top }}>
      <button
        type="button"
        aria-label={t.addBlock}
        className={handleStyle}
        onClick={withIndex((index) => addBlockAfter(editor, index, slash))}
      >
        <Plus />
      </button>
      {/* A menu's own trigger opens on the press, which would rule out dragging. */}
      <button
        type="button"
        draggable
        aria-label={t.blockMenu}
        aria-haspopup="menu"
        className={handleStyle}
        onDragStart={(event) => withIndex((index) => drag(event, block, index))()}
        onDragEnd={() => Object.assign(editor.view, { dragging: null })}
        onClick={() => setMenuOpen(true)}
      >
        <GripVertical />
      </button>
      <Menu
        open={menuOpen}
        onOpenChange={setMenuOpen}
        align="start"
        trigger={<button hidden={!menuOpen} aria-label={t.blockMenu} />}
      >
        <MenuItem icon={MessageSquare} onSelect={withIndex(props.onComment)}>
          {t.comment}
        </MenuItem>
        <MenuItem icon={ArrowUp} onSelect={withIndex((index) => moveBlock(editor, index, -1))}>
          {t.moveUp}
        </MenuItem>
        <MenuItem icon={ArrowDown} onSelect={withIndex((index) => moveBlock(editor, index, 1))}>
          {t.moveDown}
        </MenuItem>
        <MenuItem
          icon={Copy}
          onSelect={withIndex((i) => addBlockAfter(editor, i, editor.state.doc.child(i)))}
        >
          {t.duplicate}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} onSelect={withIndex((index) => removeBlock(editor, index))}>
          {t.delete}
        </MenuItem>
      </Menu>
    </div>
  );
}

function useHoveredBlock(editor: Editor, frozen: boolean) {
  const [block, setBlock] = useState<HTMLElement>();
  useEffect(() => {
    if (frozen) return;
    const { dom } = editor.view;
    function follow({ target }: MouseEvent) {
      const hovered = [...dom.children].find((child) => child.contains(target as Node));
      if (hovered instanceof HTMLElement) setBlock(hovered);
    }
    const hide = () => setBlock(undefined);
    dom.addEventListener("mousemove", follow);
    editor.on("update", hide);
    return () => {
      dom.removeEventListener("mousemove", follow);
      editor.off("update", hide);
    };
  }, [editor, frozen]);
  return block;
}

import type { Editor } from "@tiptap/core";
import { TextSelection } from "@tiptap/pm/state";
import { useEditorState } from "@tiptap/react";
import {
  BetweenHorizontalStart,
  BetweenVerticalStart,
  Bold,
  Code,
  Columns3,
  Italic,
  Link,
  MessageSquare,
  Pilcrow,
  Rows3,
  Strikethrough,
  Table,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { IconButton } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "../messages";
import { Floating } from "./Floating";
import { textKinds } from "./kinds";
import { LinkDialog } from "./LinkDialog";

const marks = [
  { name: "bold", icon: Bold },
  { name: "italic", icon: Italic },
  { name: "strike", icon: Strikethrough },
  { name: "code", icon: Code },
] as const;

const pressedStyle = "aria-pressed:bg-selected aria-pressed:text-ink";

/** Floats over selected text, and over a table that holds the caret. */
export function Toolbar({ editor, onComment }: { editor: Editor; onComment: () => void }) {
  const t = useMessages();
  const dialog = useDialog();
  const [menuOpen, setMenuOpen] = useState(false);
  const { from, to, focused, selectsText, table, active } = useEditorState({
    editor,
    selector: ({ editor }) => {
      const { selection } = editor.state;
      return {
        from: selection.from,
        to: selection.to,
        focused: editor.isFocused,
        selectsText: !selection.empty && selection instanceof TextSelection,
        table: editor.isActive("table") && {
          from: selection.$from.before(1),
          to: selection.$from.after(1),
        },
        active: ["link", ...marks.map(({ name }) => name)].filter((name) => editor.isActive(name)),
      };
    },
  });

  const chain = () => editor.chain().focus();
  const menu = { open: menuOpen, onOpenChange: setMenuOpen, align: "start" } as const;
  const bar = {
    editor,
    role: "toolbar",
    "aria-label": t.formatting,
    className: "flex",
    // A press must not take the focus, and with it the selection, out of the text.
    onMouseDown: (event: { preventDefault: () => void }) => event.preventDefault(),
  };

  if (dialog.element || !(focused || menuOpen)) return dialog.element;
  if (selectsText) {
    return (
      <Floating {...bar} from={from} to={to} placement="top-start">
        <Menu {...menu} trigger={<IconButton icon={Pilcrow} label={t.turnInto} />}>
          {textKinds.map(({ id, icon, make }) => (
            <MenuItem key={id} icon={icon} onSelect={() => make(chain()).run()}>
              {t.blocks[id]}
            </MenuItem>
          ))}
        </Menu>
        {marks.map(({ name, icon }) => (
          <IconButton
            key={name}
            icon={icon}
            label={t.marks[name]}
            aria-pressed={active.includes(name)}
            className={pressedStyle}
            onClick={() => chain().toggleMark(name).run()}
          />
        ))}
        <IconButton
          icon={Link}
          label={t.link}
          aria-pressed={active.includes("link")}
          className={pressedStyle}
          onClick={() => dialog.show(<LinkDialog editor={editor} onClose={dialog.close} />)}
        />
        <IconButton icon={MessageSquare} label={t.comment} onClick={onComment} />
      </Floating>
    );
  }
  if (!table) return null;

  const tableCommands = [
    ["addRowAfter", BetweenHorizontalStart],
    ["addColumnAfter", BetweenVerticalStart],
    ["deleteRow", Rows3],
    ["deleteColumn", Columns3],
    ["deleteTable", Trash2],
  ] as const;
  return (
    <Floating {...bar} className="p-0" {...table} placement="top-end">
      <Menu {...menu} trigger={<IconButton icon={Table} label={t.editTable} />}>
        {tableCommands.map(([command, icon]) => (
          <MenuItem key={command} icon={icon} onSelect={() => chain()[command]().run()}>
            {t.tableCommands[command]}
          </MenuItem>
        ))}
      </Menu>
    </Floating>
  );
}

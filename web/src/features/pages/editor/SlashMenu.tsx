import type { Editor } from "@tiptap/core";
import { Sheet } from "lucide-react";
import { includesTyped } from "@/lib/includes";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "../messages";
import { EmbedDialog } from "./EmbedDialog";
import { blockKinds } from "./kinds";
import { Suggestions, usePrompt, type Prompt } from "./Suggestions";

/** Typing "/" offers the kinds of block. */
export function SlashMenu({ editor }: { editor: Editor }) {
  const t = useMessages();
  const dialog = useDialog();
  const prompt = usePrompt(editor, "/");

  function choices({ query, range }: Prompt) {
    const erase = () => editor.chain().focus().deleteRange(range);
    const embed = {
      id: "embed",
      icon: Sheet,
      label: t.embed,
      pick() {
        erase().run();
        dialog.show(<EmbedDialog editor={editor} onClose={dialog.close} />);
      },
    };
    const kinds = blockKinds.map(({ id, icon, shortcut, make }) => ({
      id,
      icon,
      label: t.blocks[id],
      hint: shortcut,
      pick: () => make(erase()).run(),
    }));
    return [...kinds, embed].filter(({ id, label }) => includesTyped(query, label, id));
  }

  return (
    <>
      {prompt && (
        <Suggestions editor={editor} prompt={prompt} label={t.addBlock} choices={choices(prompt)} />
      )}
      {dialog.element}
    </>
  );
}

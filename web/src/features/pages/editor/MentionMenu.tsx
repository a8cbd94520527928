import type { Editor } from "@tiptap/core";
import { useMentionable } from "@/features/comments/useMentionable";
import { useMessages } from "../messages";
import { Suggestions, usePrompt, type Prompt } from "./Suggestions";

/** Typing "@" offers people, pages, tables and files. A mention is an ordinary link. */
export function MentionMenu({ editor }: { editor: Editor }) {
  const prompt = usePrompt(editor, "@");
  return prompt && <Mentions editor={editor} prompt={prompt} />;
}

function Mentions({ editor, prompt }: { editor: Editor; prompt: Prompt }) {
  const t = useMessages();
  const choices = useMentionable(prompt.query, ({ text, href }) => {
    const link = { type: "text", text, marks: [{ type: "link", attrs: { href } }] };
    const content = [link, { type: "text", text: " " }];
    editor.chain().focus().insertContentAt(prompt.range, content).run();
  });
  return <Suggestions editor={editor} prompt={prompt} label={t.mention} choices={choices} />;
}

import type { Editor } from "@tiptap/core";
import { toLinks } from "@/features/comments/mentions";
import { useMentionable } from "@/features/comments/useMentionable";
import { useMessages } from "../messages";
import { Suggestions, usePrompt, type Prompt } from "./Suggestions";

interface Props {
  editor: Editor;
  /** Starts a comment on a block, with the mention of an agent as its first Markdown. */
  onAgent: (block: number, draft: string) => void;
}

/**
 * Typing "@" offers people, agents, pages, tables and files. A mention is an ordinary link, but
 * an agent is spoken to in a comment, so that the talk stays out of the page's text.
 */
export function MentionMenu(props: Props) {
  const prompt = usePrompt(props.editor, "@");
  return prompt && <Mentions {...props} prompt={prompt} />;
}

function Mentions({ editor, onAgent, prompt }: Props & { prompt: Prompt }) {
  const t = useMessages();
  const choices = useMentionable(prompt.query, ({ text, href, agent }) => {
    if (agent) {
      editor.commands.deleteRange(prompt.range);
      const draft = toLinks(`${text} `, new Map([[text, { text, href }]]));
      onAgent(editor.state.selection.$from.index(0), draft);
      return;
    }
    const link = { type: "text", text, marks: [{ type: "link", attrs: { href } }] };
    const content = [link, { type: "text", text: " " }];
    editor.chain().focus().insertContentAt(prompt.range, content).run();
  });
  return <Suggestions editor={editor} prompt={prompt} label={t.mention} choices={choices} />;
}

import type { Editor, Range } from "@tiptap/core";
import { PluginKey } from "@tiptap/pm/state";
import { Suggestion } from "@tiptap/suggestion";
import { useEffect, useState } from "react";
import { ChoiceList, useChoiceKeys, type Choice } from "@/ui/ChoiceList";
import { Floating } from "./Floating";

/** What has been typed after a character such as "/" or "@". */
export interface Prompt {
  query: string;
  range: Range;
}

// Chinese has no spaces, so a prompt may follow anything but a letter, a digit or an address.
const continuesWord = /[A-Za-z0-9:/]/;

export function usePrompt(editor: Editor, char: string): Prompt | undefined {
  const [prompt, setPrompt] = useState<Prompt>();
  useEffect(() => {
    const pluginKey = new PluginKey(`prompt ${char}`);
    const show = ({ query, range }: Prompt) => setPrompt({ query, range });
    const plugin = Suggestion({
      editor,
      char,
      pluginKey,
      allowedPrefixes: null,
      allow({ state, range }) {
        const start = state.doc.resolve(range.from);
        const inCode = start.parent.type.spec.code || start.nodeAfter?.marks.length;
        return !inCode && !continuesWord.test(start.nodeBefore?.text?.at(-1) ?? "");
      },
      render: () => ({ onStart: show, onUpdate: show, onExit: () => setPrompt(undefined) }),
    });
    editor.registerPlugin(plugin);
    return () => void editor.unregisterPlugin(pluginKey);
  }, [editor, char]);
  return prompt;
}

/** The choices for a prompt, at the caret. The focus stays in the text. */
export function Suggestions(props: {
  editor: Editor;
  prompt: Prompt;
  label: string;
  choices: Choice[];
}) {
  const { editor, prompt, label, choices } = props;
  const active = useChoiceKeys(editor.view.dom, choices, prompt.query);
  if (choices.length === 0) return null;
  return (
    <Floating editor={editor} {...prompt.range} placement="bottom-start">
      <ChoiceList label={label} choices={choices} active={active} />
    </Floating>
  );
}

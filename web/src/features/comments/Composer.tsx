import { useState } from "react";
import { useChange } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { Button } from "@/ui/Button";
import { ChoiceList, useChoiceKeys } from "@/ui/ChoiceList";
import { Form } from "@/ui/Form";
import { Textarea } from "@/ui/Input";
import { ErrorNotice } from "@/ui/Notice";
import { toLinks, toNames } from "./mentions";
import { useMessages } from "./messages";
import { useMentionable, type Mention } from "./useMentionable";

/** A box to write a comment in. Enter sends it, and "@" mentions someone or something. */
export function Composer(props: {
  label: string;
  /** The Markdown to start from. */
  initial?: string;
  autoFocus?: boolean;
  onSend: (markdown: string) => Promise<unknown>;
  /** Runs once it has been sent, or given up. */
  onClose?: () => void;
}) {
  const t = useMessages();
  const common = useCommon();
  const [field, setField] = useState<HTMLTextAreaElement | null>(null);
  const [{ text, mentions }, setDraft] = useState(() => toNames(props.initial ?? ""));
  const [caret, setCaret] = useState(0);
  const typed = /(?<![A-Za-z0-9])@([^\s@]*)$/.exec(text.slice(0, caret))?.[1];

  function close() {
    setDraft(toNames(""));
    props.onClose?.();
  }
  const send = useChange(props.onSend, close);

  function submit() {
    if (text.trim() && !send.isPending) send.mutate(toLinks(text.trim(), mentions));
  }

  function mention(picked: Mention) {
    const name = picked.text.replace(/^@?/, "@");
    field?.setRangeText(`${name} `, text.lastIndexOf("@", caret - 1), caret, "end");
    setDraft({ text: field?.value ?? text, mentions: new Map(mentions).set(name, picked) });
    setCaret(0);
  }

  return (
    <Form onSubmit={submit} className="gap-2">
      <Textarea
        ref={setField}
        autoFocus={props.autoFocus}
        aria-label={props.label}
        placeholder={props.label}
        value={text}
        readOnly={send.isPending}
        className="min-h-9 resize-none"
        onChange={({ target }) => {
          setDraft({ text: target.value, mentions });
          setCaret(target.selectionStart);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          submit();
        }}
      />
      {typed !== undefined && <Mentions field={field} typed={typed} onPick={mention} />}
      <ErrorNotice error={send.error} />
      {(text || props.onClose) && (
        <div className="flex justify-end gap-2">
          <Button variant="ghost" onClick={close}>
            {common.cancel}
          </Button>
          <Button type="submit" variant="primary" busy={send.isPending} disabled={!text.trim()}>
            {props.initial ? common.save : t.send}
          </Button>
        </div>
      )}
    </Form>
  );
}

function Mentions(props: {
  field: HTMLElement | null;
  typed: string;
  onPick: (mention: Mention) => void;
}) {
  const t = useMessages();
  const choices = useMentionable(props.typed, props.onPick);
  const active = useChoiceKeys(props.field, choices, props.typed);
  if (choices.length === 0) return null;
  return (
    <div className="card p-1">
      <ChoiceList label={t.mention} choices={choices} active={active} />
    </div>
  );
}

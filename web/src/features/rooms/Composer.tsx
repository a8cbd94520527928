import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Paperclip, X } from "lucide-react";
import { useEffect, useRef, useState, type RefObject } from "react";
import { call } from "@/api/actions";
import { atLeast } from "@/features/workspace/kinds";
import { useCommon } from "@/i18n/common";
import { chooseFiles } from "@/lib/chooseFiles";
import { IconButton } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { ErrorNotice } from "@/ui/Notice";
import { blank, isBlank, useDraft, type Draft } from "./drafts";
import { callsOnAgent, toMarkdown, useCandidates } from "./mentions";
import { fieldFrameStyle, MessageField } from "./MessageField";
import { useMessages } from "./messages";
import { soleAgent, type Room } from "./model";
import { useAttaching } from "./useAttaching";
import { newKey, usePost } from "./usePost";

interface Props {
  room: Room;
  thread?: string;
  label: string;
  /** What the writer has open. */
  about?: string;
  autoFocus?: boolean;
  onSend?: () => void;
  /** Runs when a message has started a thread. */
  onThread?: (thread: string) => void;
  /** Runs when ↑ is pressed in the empty box. */
  onEditLast?: () => void;
}

/** Writes to a thread or the main line. It takes the files that are dropped anywhere on its parent. */
export function Composer(props: Props) {
  const t = useMessages();
  if (atLeast(props.room.role, "commenter")) return <Writer {...props} />;
  return <p className="border-t p-4 text-center text-muted">{t.readOnly}</p>;
}

function Writer(props: Props) {
  const { room, thread, label, about, autoFocus = true, onSend, onThread, onEditLast } = props;
  const t = useMessages();
  const post = usePost();
  const candidates = useCandidates(room);
  const [draft, update] = useDraft(room.id, thread);
  const edit = (change: (old: Draft) => Partial<Draft>) =>
    update((old) => ({ ...old, ...change(old), key: undefined }));
  const { attach, ...uploads } = useAttaching(room.id, (file) =>
    edit(({ files }) => ({ files: [...files, file] })),
  );
  const mayAttach = atLeast(room.role, "editor");
  const frame = useRef<HTMLDivElement>(null);
  const dragging = useDroppedFiles(frame, mayAttach ? attach : undefined);

  const send = useMutation({
    // Messages that are typed quickly must arrive in their order.
    scope: { id: room.id },
    mutationFn: async ({ text: typed, mentions, files, key }: Draft) => {
      const text = toMarkdown(typed, mentions, candidates);
      const startThread = !thread && (!!soleAgent(room) || callsOnAgent(text, room, candidates));
      const input = { room: room.id, thread, text, about, startThread };
      const { id } = await post({ ...input, files: files.map(({ id }) => id) }, key);
      return startThread ? id : undefined;
    },
    onError: (_error, failed) => update((since) => (isBlank(since) ? failed : join(failed, since))),
  });

  const ready = !isBlank(draft) && uploads.sending.length === 0;
  function submit() {
    if (!ready) return;
    update(() => blank);
    onSend?.();
    const onSuccess = (started?: string) => started && onThread?.(started);
    send.mutate({ key: newKey(), ...draft }, { onSuccess });
    frame.current?.querySelector("textarea")?.focus();
  }

  function detach(id: string) {
    edit(({ files }) => ({ files: files.filter((file) => file.id !== id) }));
    // It is in the room already, where a search would find it.
    call("resource.trash", { id }).catch(() => undefined);
  }

  return (
    <div ref={frame} className="flex flex-col gap-2 px-3 pb-3 md:px-4 md:pb-4">
      <ErrorNotice error={send.error ?? uploads.error} />
      <div
        className={cn(fieldFrameStyle, dragging && "border-dashed border-accent bg-accent-soft")}
      >
        <ul className="flex flex-wrap gap-1 p-1 empty:hidden">
          {draft.files.map(({ id, name }) => (
            <Attachment key={id} name={name} onRemove={() => detach(id)} />
          ))}
          {uploads.sending.map(({ file, sent, cancel }, index) => (
            <Attachment
              key={index}
              name={file.name}
              percent={Math.min(100, Math.round((100 * sent) / (file.size || 1)))}
              onRemove={() => cancel.abort()}
            />
          ))}
        </ul>
        <div className="flex items-end">
          {mayAttach && (
            <IconButton
              icon={Paperclip}
              label={t.attach}
              onClick={() => chooseFiles(true, attach)}
            />
          )}
          <MessageField
            // On a phone the keyboard would cover what the person came to read.
            autoFocus={autoFocus && matchMedia("(pointer: fine)").matches}
            label={label}
            words={draft}
            candidates={candidates}
            crowd={room.kind !== "direct"}
            onChange={(words) => edit(() => words)}
            onEnter={submit}
            onKeyDown={(event) => {
              if (event.key !== "ArrowUp" || draft.text !== "") return;
              event.preventDefault();
              onEditLast?.();
            }}
            onPaste={(event) => {
              // Office programs put a picture of the copied text beside the text itself.
              const { files, types } = event.clipboardData;
              if (!mayAttach || files.length === 0 || types.includes("text/rtf")) return;
              event.preventDefault();
              attach(files);
            }}
          />
          <IconButton
            icon={ArrowUp}
            label={t.send}
            variant={ready ? "primary" : "ghost"}
            disabled={!ready}
            busy={send.isPending && !ready}
            onClick={submit}
          />
        </div>
      </div>
    </div>
  );
}

function join(first: Draft, second: Draft): Draft {
  return {
    text: `${first.text}\n${second.text}`,
    mentions: [...first.mentions, ...second.mentions],
    files: [...first.files, ...second.files],
  };
}

function Attachment(props: { name: string; percent?: number; onRemove: () => void }) {
  return (
    <li className="flex max-w-full items-center gap-1.5 rounded-md bg-hover pl-2 text-[13px]">
      <span className="truncate">{props.name}</span>
      {props.percent !== undefined && (
        <span className="text-muted tabular-nums">{props.percent}%</span>
      )}
      <IconButton
        icon={X}
        label={useCommon().removeNamed(props.name)}
        className="size-7 *:size-3.5!"
        onClick={props.onRemove}
      />
    </li>
  );
}

/** Takes the files that are dropped on an element's parent, and says whether some are above it. */
function useDroppedFiles(child: RefObject<HTMLElement | null>, onDrop?: (files: FileList) => void) {
  const [above, setAbove] = useState(false);
  useEffect(() => {
    const zone = child.current?.parentElement;
    if (!zone || !onDrop) return;
    function follow(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setAbove(event.type === "dragover");
      if (event.type === "drop") onDrop?.(event.dataTransfer.files);
    }
    const stop = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      zone.addEventListener(type, follow, { signal: stop.signal });
    }
    return () => stop.abort();
  }, [child, onDrop]);
  return above;
}

import { Link } from "@tanstack/react-router";
import {
  CircleAlert,
  CircleSlash,
  Ellipsis,
  EyeOff,
  Info,
  Link2,
  MessageSquareText,
  Paperclip,
  Pencil,
  Trash2,
  type LucideIcon,
} from "lucide-react";
import { useState, type ReactNode } from "react";
import { toast } from "sonner";
import { call } from "@/api/actions";
import { useAction } from "@/api/hooks";
import { useMe } from "@/api/me";
import { toNames } from "@/features/comments/mentions";
import { atLeast } from "@/features/workspace/kinds";
import { useCommon } from "@/i18n/common";
import { useFormat } from "@/i18n/format";
import { Button, IconButton } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { ErrorNotice } from "@/ui/Notice";
import { toastOnError } from "@/ui/toast";
import { useDialog } from "@/ui/useDialog";
import { toMarkdown, useCandidates } from "./mentions";
import { fieldFrameStyle, MessageField } from "./MessageField";
import { useMessages } from "./messages";
import type { Message, Room } from "./model";
import { Speaker, Words } from "./Speaker";

export const mayEdit = (message: Message, me: string) =>
  message.author === me && message.kind === "message" && !message.deleted && !message.hidden;

interface Props {
  room: Room;
  message: Message;
  /** It goes on from the message before, and so needs no name above it. */
  continues: boolean;
  /** It is the one that a link led to. */
  marked: boolean;
  editing: boolean;
  onEditing: (editing: boolean) => void;
  onReply?: () => void;
  /** Shown under the text. */
  children?: ReactNode;
}

function reveal(row: HTMLElement | null) {
  row?.scrollIntoView({ block: "center" });
}

export function MessageRow(props: Props) {
  const { room, message, continues, marked, editing } = props;
  const t = useMessages();
  const me = useMe();
  const format = useFormat();
  const time = (
    <time dateTime={message.createdAt} title={format.dateTime(message.createdAt)}>
      {format.time(message.createdAt)}
    </time>
  );
  const forWhom = message.for && !soleReader(room) && <span>{t.speaksFor(message.for.name)}</span>;
  const content = (
    <>
      {editing ? (
        <Editor room={room} message={message} onClose={() => props.onEditing(false)} />
      ) : (
        <Body message={message} />
      )}
      <Files files={message.files ?? []} />
      {props.children}
    </>
  );

  return (
    <article
      ref={marked ? reveal : undefined}
      aria-label={message.authorName}
      aria-current={marked || undefined}
      // A tap gives it the focus, which is how a phone reaches its buttons.
      tabIndex={-1}
      className={cn(
        "group relative px-3 py-1 outline-none hover:bg-panel md:px-4 pointer-coarse:focus:bg-panel",
        !continues && "mt-2",
        message.mentions?.includes(me.id) && "shadow-[inset_2px_0_var(--color-accent)]",
        marked && "bg-warning-soft!",
      )}
    >
      {continues ? (
        <div className="pl-9.5">{content}</div>
      ) : (
        <Speaker
          name={message.authorName}
          isAgent={message.byAgent}
          detail={
            <>
              {forWhom}
              {time}
            </>
          }
        >
          {content}
        </Speaker>
      )}
      {!editing && !message.deleted && <Actions {...props} />}
    </article>
  );
}

const soleReader = (room: Room) =>
  room.kind === "direct" && room.with.every(({ kind }) => kind === "agent");

function Body({ message }: { message: Message }) {
  const t = useMessages();
  if (message.deleted) return <Aside icon={Trash2}>{t.deleted}</Aside>;
  if (message.hidden) return <Placeholder />;
  if (message.kind === "stopped") return <Aside icon={CircleSlash}>{t.stopped}</Aside>;
  if (message.kind === "notice") return <Aside icon={Info}>{message.text}</Aside>;
  if (message.kind === "failure") return <Failure text={message.text} />;
  return (
    <>
      {message.text && <Words text={message.text} />}
      {message.editedAt && <p className="text-xs text-muted">{t.edited}</p>}
    </>
  );
}

/** Words about a message, in place of its own. */
function Aside(props: { icon: LucideIcon; className?: string; children: ReactNode }) {
  return (
    <p className={cn("flex gap-1.5 wrap-anywhere text-muted", props.className)}>
      <props.icon className="mt-0.75 size-3.5!" />
      <span>{props.children}</span>
    </p>
  );
}

export function Placeholder() {
  return (
    <Aside icon={EyeOff} className="mt-0.5 w-fit rounded-md border border-dashed px-2.5 py-1.5">
      {useMessages().hidden}
    </Aside>
  );
}

export function Failure({ text }: { text: string }) {
  return (
    <Aside icon={CircleAlert} className="text-danger">
      {useMessages().failed} <span className="text-muted">{text}</span>
    </Aside>
  );
}

function Files({ files }: { files: NonNullable<Message["files"]> }) {
  if (files.length === 0) return null;
  return (
    <ul className="my-1 flex flex-wrap gap-1.5">
      {files.map(({ id, name }) => (
        <li key={id} className="max-w-full">
          <Link
            to="/files/$id"
            params={{ id }}
            className="flex flex-col overflow-hidden card hover:border-edge"
          >
            {/\.(png|jpe?g|gif|webp)$/i.test(name) && (
              <img
                src={`/api/files/${id}?inline=1`}
                alt=""
                loading="lazy"
                className="h-40 w-64 max-w-full border-b bg-panel object-scale-down"
              />
            )}
            <span className="flex max-w-64 items-center gap-2 px-2.5 py-1.5">
              <Paperclip className="text-muted" />
              <span className="truncate">{name}</span>
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

function Actions({ room, message, onEditing, onReply }: Props) {
  const t = useMessages();
  const common = useCommon();
  const me = useMe();
  const dialog = useDialog();
  const mayDelete =
    [message.author, message.for?.id].includes(me.id) || atLeast(room.role, "owner");

  function copyLink() {
    const address = `${location.origin}/rooms/${room.id}?message=${message.id}`;
    navigator.clipboard
      .writeText(address)
      .then(() => toast.success(common.copied), toastOnError.onError);
  }

  const confirmDelete = () =>
    dialog.show(
      <ConfirmDialog
        title={t.deleteTitle}
        description={t.deleteHint}
        submit={t.delete}
        onConfirm={() => call("room.delete", { room: room.id, id: message.id })}
        onClose={dialog.close}
      />,
    );

  return (
    <div
      className={cn(
        "pointer-events-none absolute -top-3 right-3 z-10 flex card p-0.5 opacity-0 *:h-7",
        "group-focus-within:pointer-events-auto group-hover:pointer-events-auto group-hover:opacity-100",
        "has-focus-visible:opacity-100 has-data-[state=open]:opacity-100 pointer-coarse:group-focus-within:opacity-100",
      )}
    >
      {onReply && <IconButton icon={MessageSquareText} label={t.replyInThread} onClick={onReply} />}
      <Menu trigger={<IconButton icon={Ellipsis} label={t.more} />}>
        {isSecureContext && (
          <MenuItem icon={Link2} onSelect={copyLink}>
            {t.copyLink}
          </MenuItem>
        )}
        {mayEdit(message, me.id) && (
          <MenuItem icon={Pencil} onSelect={() => onEditing(true)}>
            {common.edit}
          </MenuItem>
        )}
        {mayDelete && (
          <MenuItem icon={Trash2} onSelect={confirmDelete}>
            {t.delete}
          </MenuItem>
        )}
      </Menu>
      {dialog.element}
    </div>
  );
}

function Editor(props: { room: Room; message: Message; onClose: () => void }) {
  const { room, message, onClose } = props;
  const t = useMessages();
  const common = useCommon();
  const candidates = useCandidates(room);
  const edit = useAction("room.edit", onClose);
  const [words, setWords] = useState(() => {
    const { text, mentions } = toNames(message.text);
    return { text, mentions: [...mentions] };
  });

  function save() {
    const text = toMarkdown(words.text, words.mentions, candidates);
    if (text === message.text) onClose();
    else edit.mutate({ room: room.id, id: message.id, text });
  }

  return (
    <div className="my-1 flex flex-col gap-2">
      <div className={cn(fieldFrameStyle, "flex")}>
        <MessageField
          autoFocus
          label={t.editMessage}
          words={words}
          candidates={candidates}
          crowd={room.kind !== "direct"}
          onChange={setWords}
          onEnter={save}
          onKeyDown={(event) => {
            if (event.key !== "Escape") return;
            event.stopPropagation();
            onClose();
          }}
        />
      </div>
      <ErrorNotice error={edit.error} />
      <div className="flex justify-end gap-2">
        <Button variant="ghost" onClick={onClose}>
          {common.cancel}
        </Button>
        <Button variant="primary" busy={edit.isPending} onClick={save}>
          {common.save}
        </Button>
      </div>
    </div>
  );
}

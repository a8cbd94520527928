import { Link, useNavigate } from "@tanstack/react-router";
import { CircleStop, MessageSquare, Undo2 } from "lucide-react";
import { useAction } from "@/api/hooks";
import { useMe } from "@/api/me";
import { AnswerForm } from "@/features/goals/AnswerForm";
import { UndoDialog } from "@/features/goals/UndoDialog";
import { newChat, roomLink } from "@/features/rooms/model";
import { Byline } from "@/features/workspace/Byline";
import { presentResource } from "@/features/workspace/kinds";
import { labelFor } from "@/i18n/messages";
import { Button } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { Markdown } from "@/ui/Markdown";
import { toastOnError } from "@/ui/toast";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import { isOpen, RequestStatus, type Request } from "./RequestStatus";
import { useSeen } from "./useSeen";

/** A request to a specialist, from start to end. Only its sender can act on it. */
export function RequestCard({ request, untitled }: { request: Request; untitled?: boolean }) {
  const t = useMessages();
  const { id, agent, from, entries } = request;
  const mine = useMe().id === from.id;
  const couldComment = request.shared.some(({ role }) => role === "commenter");
  const question =
    mine && request.status === "asking" && entries.find((entry) => entry.id === request.question);
  const card = useSeen(request);

  return (
    <article
      ref={card}
      aria-label={t.requestTo(agent.name)}
      className={cn("shrink-0 overflow-hidden card", question && "border-warning/40")}
    >
      {!untitled && (
        <header
          className={cn(
            "flex items-center justify-between gap-2 px-3 py-2",
            question ? "bg-warning-soft" : "border-b",
          )}
        >
          <Link
            to="/requests/$id"
            params={{ id }}
            className="truncate rounded font-semibold hover:underline"
          >
            {t.requestTo(agent.name)}
          </Link>
          <span role="status" className="flex">
            <RequestStatus request={request} />
          </span>
        </header>
      )}
      <div className={cn("flex flex-col gap-3", untitled ? "p-4" : "p-3")}>
        {entries.map((entry) => (
          <Entry key={entry.id} request={request} entry={entry} />
        ))}
        {question && <Answer key={question.id} id={id} question={question} />}
      </div>
      <footer
        className={cn(
          "flex flex-wrap items-center justify-end gap-x-3 gap-y-1 border-t py-2 pr-1.5 empty:hidden",
          untitled ? "pl-4" : "pl-3",
        )}
      >
        {request.shared.some(({ name }) => name) && <Shared request={request} />}
        {mine && (
          <div className="flex flex-wrap justify-end empty:hidden">
            {request.status === "answered" && <FollowUp agent={agent.id} />}
            {isOpen(request) ? <Cancel id={id} /> : couldComment && <Undo id={id} />}
          </div>
        )}
      </footer>
    </article>
  );
}

function Entry({ request, entry }: { request: Request; entry: Request["entries"][number] }) {
  const t = useMessages();
  const { kind, text, hidden, at } = entry;
  const author = kind === "request" || kind === "answer" ? request.from : request.agent;
  return (
    <div>
      <div className="mb-0.5 text-[13px]">
        <Byline person={author} at={at} />
      </div>
      {hidden ? (
        <p className="text-muted italic">{t.hidden}</p>
      ) : kind === "failure" ? (
        <p className="wrap-anywhere whitespace-pre-line text-danger">{text}</p>
      ) : (
        <Markdown text={text} className="[&_p]:whitespace-pre-line" />
      )}
    </div>
  );
}

function Answer({ id, question }: { id: string; question: Request["entries"][number] }) {
  const send = useAction("a2a.answer");
  return (
    <AnswerForm
      options={question.options}
      change={send}
      onAnswer={(answer) => send.mutate({ id, question: question.id, answer })}
    />
  );
}

function Shared({ request }: { request: Request }) {
  const t = useMessages();
  return (
    <div className="min-w-0 flex-1 basis-48 text-[13px] text-muted">
      <p className="text-xs">{isOpen(request) ? t.shared : t.wasShared}</p>
      <ul>
        {request.shared.map(({ id, name, role }) => {
          const { Icon, link } = presentResource(id);
          return (
            <li key={id} className="flex items-center gap-1.5">
              <Icon className="size-3.5" />
              <Link {...link} className="truncate rounded text-ink hover:underline">
                {name}
              </Link>
              <span className="shrink-0">{labelFor(t.roles, role)}</span>
            </li>
          );
        })}
      </ul>
    </div>
  );
}

/** In a private chat the specialist is reminded of its answer. */
function FollowUp({ agent }: { agent: string }) {
  const t = useMessages();
  const navigate = useNavigate();
  const open = useAction("room.open", ({ id }) => navigate(roomLink(id, { thread: newChat })));
  return (
    <Button
      variant="ghost"
      icon={MessageSquare}
      busy={open.isPending}
      onClick={() => open.mutate({ with: [agent] }, toastOnError)}
    >
      {t.followUp}
    </Button>
  );
}

function Cancel({ id }: { id: string }) {
  const t = useMessages();
  const cancel = useAction("a2a.cancel");
  return (
    <Button
      variant="ghost"
      icon={CircleStop}
      busy={cancel.isPending}
      onClick={() => cancel.mutate({ id }, toastOnError)}
    >
      {t.cancel}
    </Button>
  );
}

function Undo({ id }: { id: string }) {
  const t = useMessages();
  const dialog = useDialog();
  const show = () => dialog.show(<UndoDialog action="a2a.undo" id={id} onClose={dialog.close} />);
  return (
    <>
      <Button variant="ghost" icon={Undo2} onClick={show}>
        {t.undo}
      </Button>
      {dialog.element}
    </>
  );
}

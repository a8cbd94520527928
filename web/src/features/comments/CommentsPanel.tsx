import { MessageSquare } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAll } from "@/api/hooks";
import type { Agent } from "@/api/types";
import { RequestCard } from "@/features/requests/RequestCard";
import { isOpen } from "@/features/requests/RequestStatus";
import { atLeast } from "@/features/workspace/kinds";
import { SidePanel } from "@/features/workspace/SidePanel";
import { Button } from "@/ui/Button";
import { Loaded, shownData } from "@/ui/Loaded";
import { Segments } from "@/ui/Segments";
import { Composer } from "./Composer";
import { useMessages } from "./messages";
import { sendComment } from "./send";
import { Quote, ThreadCard } from "./ThreadCard";
import type { Comments, Thread } from "./useComments";

export function CommentsButton({ comments }: { comments: Comments }) {
  const t = useMessages();
  const open = comments.threads?.filter(({ resolved }) => !resolved).length ?? 0;
  return (
    <Button
      variant="ghost"
      icon={MessageSquare}
      title={t.comments}
      aria-label={t.comments}
      aria-expanded={!!comments.panel}
      className="px-2 aria-expanded:bg-selected"
      onClick={() => comments.setPanel(comments.panel ? undefined : {})}
    >
      {open > 0 && open}
    </Button>
  );
}

/** Puts the comments beside a screen, or over it where there is no room. */
export function WithComments(props: { comments: Comments; role?: string; children: ReactNode }) {
  return (
    <div className="flex">
      <div className="min-w-0 flex-1">{props.children}</div>
      {props.comments.panel && <Panel comments={props.comments} role={props.role} />}
    </div>
  );
}

function Panel({ comments, role }: { comments: Comments; role?: string }) {
  const t = useMessages();
  const { resource, query, panel: { anchor, draft, focus } = {}, setPanel } = comments;
  const isFocus = ({ id, replies }: Thread) =>
    id === focus || replies.some(({ id }) => id === focus);
  const [chosen, setChosen] = useState<"open" | "resolved">();
  const shown = chosen ?? (comments.threads?.find(isFocus)?.resolved ? "resolved" : "open");

  const reviews = shownData(useAll("a2a.list", { place: resource })) ?? [];
  // The latest review stays in view once it has ended, because its reply is on its card.
  const requests = reviews.filter(
    (request, index) => (index === 0 || isOpen(request)) === (shown === "open"),
  );

  async function send(text: string, reviewers: Agent[]) {
    await sendComment({ resource, text, ...anchor }, reviewers);
    setChosen("open");
  }

  return (
    <SidePanel
      title={t.comments}
      actions={<Segments label={t.show} options={t.filters} value={shown} onChange={setChosen} />}
      onClose={() => setPanel(undefined)}
    >
      <div className="flex flex-1 flex-col gap-3 overflow-y-auto p-3">
        {atLeast(role, "commenter") && (
          <div className="flex flex-col gap-2">
            {anchor?.quote && <Quote text={anchor.quote} />}
            <Composer
              key={`${anchor?.quote} ${draft}`}
              resource={resource}
              initial={draft}
              label={t.write}
              autoFocus={!!anchor}
              onSend={send}
              onClose={anchor && (() => setPanel({}))}
            />
          </div>
        )}
        {requests.map((request) => (
          <RequestCard key={request.id} request={request} />
        ))}
        <Loaded query={query}>
          {(all) => {
            const threads = all.filter(({ resolved }) => resolved === (shown === "resolved"));
            if (threads.length + requests.length === 0)
              return <p className="py-8 text-center text-muted">{t.none[shown]}</p>;
            return threads.map((thread) => (
              <ThreadCard
                key={thread.id}
                {...{ resource, thread, role }}
                focused={isFocus(thread)}
              />
            ));
          }}
        </Loaded>
      </div>
    </SidePanel>
  );
}

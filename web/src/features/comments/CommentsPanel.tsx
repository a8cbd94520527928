import { MessageSquare, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "@/api/actions";
import { atLeast } from "@/features/workspace/kinds";
import { useCommon } from "@/i18n/common";
import { Button, IconButton } from "@/ui/Button";
import { Loaded } from "@/ui/Loaded";
import { Segments } from "@/ui/Segments";
import { Composer } from "./Composer";
import { useMessages } from "./messages";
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
  const common = useCommon();
  const { resource, query, panel: { anchor, focus } = {}, setPanel } = comments;
  const isFocus = ({ id, replies }: Thread) =>
    id === focus || replies.some(({ id }) => id === focus);
  const [chosen, setChosen] = useState<"open" | "resolved">();
  const shown = chosen ?? (comments.threads?.find(isFocus)?.resolved ? "resolved" : "open");

  async function send(text: string) {
    await call("comment.create", { resource, text, ...anchor });
    setChosen("open");
  }

  return (
    <aside
      aria-label={t.comments}
      className="fixed top-0 right-0 z-40 flex h-dvh w-full shrink-0 flex-col border-l bg-panel sm:w-84 lg:sticky lg:z-auto"
    >
      <div className="flex items-center gap-2 border-b py-2 pr-2 pl-4">
        <h2 className="flex-1 font-semibold">{t.comments}</h2>
        <Segments label={t.show} options={t.filters} value={shown} onChange={setChosen} />
        <IconButton icon={X} label={common.close} onClick={() => setPanel(undefined)} />
      </div>
      <div className="flex flex-1 flex-col gap-3 overflow-y-auto p-3">
        {atLeast(role, "commenter") && (
          <div className="flex flex-col gap-2">
            {anchor?.quote && <Quote text={anchor.quote} />}
            <Composer
              key={anchor?.quote}
              label={t.write}
              autoFocus={!!anchor}
              onSend={send}
              onClose={anchor && (() => setPanel({}))}
            />
          </div>
        )}
        <Loaded query={query}>
          {(all) => {
            const threads = all.filter(({ resolved }) => resolved === (shown === "resolved"));
            if (threads.length === 0)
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
    </aside>
  );
}

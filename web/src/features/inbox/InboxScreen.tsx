import { CheckCheck, Inbox } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { useAction, usePages, useRead } from "@/api/hooks";
import { ApprovalCard } from "@/features/approvals/ApprovalCard";
import { RequestCard } from "@/features/requests/RequestCard";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { List } from "@/ui/List";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { Segments } from "@/ui/Segments";
import { toastOnError } from "@/ui/toast";
import { useMessages } from "./messages";
import type { Notice } from "./notice";
import { NoticeRow } from "./NoticeRow";

const isQuestion = ({ kind, place }: Notice) => kind === "question" && place?.kind === "request";
const isWaiting = (notice: Notice) => notice.kind === "approval" || isQuestion(notice);

/** What waits for the person comes first, to be dealt with in place. News follows as a list. */
export default function InboxScreen() {
  const t = useMessages();
  const [filter, setFilter] = useState<keyof typeof t.filters>("all");
  const notices = usePages("inbox.list", { unread: filter === "unread" }, { alwaysStale: true });
  const readAll = useAction("inbox.read");

  const actions = (
    <div className="flex items-center gap-3">
      <Segments label={t.show} options={t.filters} value={filter} onChange={setFilter} />
      <Button
        icon={CheckCheck}
        busy={readAll.isPending}
        disabled={!notices.data?.some(({ read, kind }) => !read && kind !== "approval")}
        onClick={() => readAll.mutate({}, toastOnError)}
      >
        {t.readAll}
      </Button>
    </div>
  );

  return (
    <Screen>
      <ScreenHeader title={t.inbox} actions={actions} />
      <Loaded
        query={notices}
        empty={<Empty icon={Inbox} title={t.empty[filter]} hint={t.emptyHint} />}
      >
        {(items) => <Notices items={items} />}
      </Loaded>
      <LoadMore query={notices} />
    </Screen>
  );
}

function Notices({ items }: { items: Notice[] }) {
  const news = items.filter((notice) => !isWaiting(notice));
  return (
    <div className="flex flex-col gap-4">
      {items
        .filter(isWaiting)
        .map(({ id, kind, subject, place }) =>
          kind === "approval" ? (
            <Approval key={id} id={subject} />
          ) : (
            place && <Question key={id} request={place.id} />
          ),
        )}
      {news.length > 0 && (
        <div onKeyDown={moveFocus}>
          <List>
            {news.map((notice) => (
              <NoticeRow key={notice.id} notice={notice} />
            ))}
          </List>
        </div>
      )}
    </div>
  );
}

function moveFocus(event: KeyboardEvent) {
  const row = (event.target as Element).closest("li");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[
    event.key
  ];
  if (!next) return;
  event.preventDefault();
  next.querySelector("a")?.focus();
}

function Approval({ id }: { id: string }) {
  const query = useRead("approval.get", { id });
  return <Loaded query={query}>{(approval) => <ApprovalCard approval={approval} />}</Loaded>;
}

function Question({ request }: { request: string }) {
  const query = useRead("a2a.get", { id: request });
  // A reply that comes at once is shown only until this card goes, so it has not been seen.
  return (
    <Loaded query={query}>{(data) => <RequestCard request={{ ...data, unread: false }} />}</Loaded>
  );
}

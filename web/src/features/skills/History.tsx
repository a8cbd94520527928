import { Link } from "@tanstack/react-router";
import { ChevronDown, ChevronRight, Undo2 } from "lucide-react";
import { useState } from "react";
import type { Item } from "@/api/actions";
import { useAction, usePages, useRead } from "@/api/hooks";
import { hasCode } from "@/api/http";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { List } from "@/ui/List";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { Section } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { toastOnError } from "@/ui/toast";
import { Changes } from "./Changes";
import { useMessages } from "./messages";

interface Props {
  /** The key of a skill, or the id of some rules. */
  id: string;
  newest: number;
  mayChange: boolean;
}

export function History(props: Props) {
  const t = useMessages();
  const history = usePages("skill.history", { id: props.id, limit: 10 });
  if (hasCode(history.error, "forbidden")) return null;
  return (
    <Section title={t.history}>
      <Loaded query={history}>
        {(entries) => (
          <List>
            {entries.map((entry) => (
              <Revision key={entry.revision} entry={entry} {...props} />
            ))}
          </List>
        )}
      </Loaded>
      <LoadMore query={history} />
    </Section>
  );
}

function Revision({ id, newest, mayChange, entry }: Props & { entry: Item<"skill.history"> }) {
  const t = useMessages();
  const [open, setOpen] = useState(false);
  const diff = useRead("skill.diff", { id, revision: entry.revision }, { enabled: open });
  const rollBack = useAction("skill.rollback");
  const Chevron = open ? ChevronDown : ChevronRight;
  const note = entry.restores ? t.restored(entry.restores) : entry.note;

  return (
    <li className="flex flex-col gap-3 px-3.5 py-2.5">
      <div className="flex flex-wrap items-center gap-3">
        <button
          type="button"
          aria-expanded={open}
          className="flex min-w-0 flex-1 basis-48 items-center gap-2 text-left"
          onClick={() => setOpen(!open)}
        >
          <Chevron className="text-muted" />
          <span className="min-w-0">
            <span className="font-medium">{t.revision(entry.revision)}</span>
            <span className="block text-[13px] wrap-anywhere text-muted">
              {entry.author.name} · <Time at={entry.at} />
              {note && ` · ${note}`}
            </span>
          </span>
        </button>
        {entry.proposal && mayChange && (
          <Link to="/skills/proposals/$id" params={{ id: entry.proposal }} className="text-xs link">
            {t.fromProposal}
          </Link>
        )}
        {entry.removed && <Badge>{t.removed}</Badge>}
        {!entry.removed && entry.revision === newest && <Badge tone="success">{t.live}</Badge>}
        {!entry.removed && entry.revision < newest && mayChange && (
          <Button
            icon={Undo2}
            busy={rollBack.isPending}
            onClick={() =>
              rollBack.mutate({ id, revision: entry.revision, baseRevision: newest }, toastOnError)
            }
          >
            {t.rollBack}
          </Button>
        )}
      </div>
      {open && <Loaded query={diff}>{({ changes }) => <Changes changes={changes} />}</Loaded>}
    </li>
  );
}

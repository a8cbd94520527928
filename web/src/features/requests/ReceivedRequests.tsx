import { usePages } from "@/api/hooks";
import { toNames } from "@/features/comments/mentions";
import { Avatar } from "@/ui/Avatar";
import { List, Row } from "@/ui/List";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { Section } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { useMessages } from "./messages";
import { RequestStatus } from "./RequestStatus";

/** What a specialist has been asked, for its owners. */
export function ReceivedRequests({ agent }: { agent: string }) {
  const t = useMessages();
  const requests = usePages("a2a.list", { agent, received: true, limit: 10 });
  return (
    <Section title={t.received}>
      <Loaded query={requests} empty={<p className="text-muted">{t.noneReceived}</p>}>
        {(items) => (
          <List>
            {items.map((request) => {
              const [asked] = request.entries;
              return (
                <Row
                  key={request.id}
                  link={{ to: "/requests/$id", params: { id: request.id } }}
                  icon={<Avatar name={request.from.name} />}
                  title={request.from.name}
                  detail={asked?.hidden ? t.hidden : toNames(asked?.text ?? "").text}
                >
                  <RequestStatus request={request} />
                  <span className="max-sm:hidden">
                    <Time at={request.createdAt} />
                  </span>
                </Row>
              );
            })}
          </List>
        )}
      </Loaded>
      <LoadMore query={requests} />
    </Section>
  );
}

import { AtSign } from "lucide-react";
import { usePages } from "@/api/hooks";
import { presentResource } from "@/features/workspace/kinds";
import { Empty } from "@/ui/Empty";
import { List, Row } from "@/ui/List";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { toNames } from "./mentions";
import { useMessages } from "./messages";

/** Where the person has been mentioned. */
export default function InboxScreen() {
  const t = useMessages();
  const mentions = usePages("mention.list", {});
  const empty = <Empty icon={AtSign} title={t.noMentions} hint={t.noMentionsHint} />;
  return (
    <Screen>
      <ScreenHeader title={t.inbox} />
      <Loaded query={mentions} empty={empty}>
        {(items) => (
          <List>
            {items.map(({ id, resource, comment, excerpt, author, agent, at }) => {
              const { Icon, link } = presentResource(resource.id);
              return (
                <Row
                  key={id}
                  link={{ ...link, hash: comment }}
                  icon={<Icon className="text-muted" />}
                  title={t.mentioned((agent ?? author).name, resource.name)}
                  detail={toNames(excerpt).text}
                >
                  <Time at={at} />
                </Row>
              );
            })}
          </List>
        )}
      </Loaded>
      <LoadMore query={mentions} />
    </Screen>
  );
}

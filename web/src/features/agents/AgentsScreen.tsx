import { Link } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { useAll } from "@/api/hooks";
import { useMe } from "@/api/me";
import { AgentAvatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { buttonStyle } from "@/ui/Button";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { useMessages } from "./messages";

export default function AgentsScreen() {
  const t = useMessages();
  const me = useMe();
  const agents = useAll("agent.list", {});
  const add = me.role !== "guest" && (
    <Link to="/agents/new" className={buttonStyle("primary")}>
      <Plus />
      {t.newAgent}
    </Link>
  );

  return (
    <Screen>
      <ScreenHeader title={t.agents} description={t.agentsHint} actions={add} />
      <Loaded query={agents}>
        {(items) => (
          <List>
            {items.map(({ id, name, description, access, active }) => (
              <Row
                key={id}
                link={{ to: "/agents/$id", params: { id } }}
                icon={<AgentAvatar />}
                title={name}
                detail={description}
              >
                {id === me.assistant && <Badge tone="accent">{t.yours}</Badge>}
                {access === "own" && <Badge>{t.accesses.own}</Badge>}
                {!active && <Badge>{t.inactive}</Badge>}
              </Row>
            ))}
          </List>
        )}
      </Loaded>
    </Screen>
  );
}

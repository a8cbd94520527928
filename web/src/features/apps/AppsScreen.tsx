import { AppWindow, Plus } from "lucide-react";
import { useAll } from "@/api/hooks";
import { useMe } from "@/api/me";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import { NewAppDialog } from "./NewAppDialog";

export default function AppsScreen() {
  const t = useMessages();
  const dialog = useDialog();
  const create = useMe().role !== "guest" && (
    <Button
      variant="primary"
      icon={Plus}
      onClick={() => dialog.show(<NewAppDialog onClose={dialog.close} />)}
    >
      {t.new}
    </Button>
  );
  return (
    <Screen>
      <ScreenHeader title={t.title} description={t.about} actions={create} />
      <Loaded
        query={useAll("app.list", {})}
        empty={<Empty icon={AppWindow} title={t.none} hint={t.noneHint} />}
      >
        {(all) => (
          <List>
            {all
              .toSorted((a, b) => a.name.localeCompare(b.name))
              .map(({ id, name, description, plugin, version }) => (
                <Row
                  key={id}
                  link={{ to: "/apps/$id", params: { id } }}
                  icon={<AppWindow className="text-muted" />}
                  title={name}
                  detail={description}
                >
                  {plugin ? (
                    <Badge>{plugin}</Badge>
                  ) : (
                    version === 0 && <Badge>{t.unpublished}</Badge>
                  )}
                </Row>
              ))}
          </List>
        )}
      </Loaded>
      {dialog.element}
    </Screen>
  );
}

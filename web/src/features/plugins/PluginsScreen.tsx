import { Puzzle } from "lucide-react";
import type { Item } from "@/api/actions";
import { useAll } from "@/api/hooks";
import { Empty } from "@/ui/Empty";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader, Section } from "@/ui/Screen";
import { StateBadge } from "./Contents";
import { InstallButton, UploadButton } from "./Install";
import { useMessages } from "./messages";

export default function PluginsScreen() {
  const t = useMessages();
  const plugins = useAll("plugin.list", {});
  return (
    <Screen>
      <ScreenHeader
        title={t.plugins}
        description={t.pluginsHint}
        actions={<UploadButton label={t.upload} />}
      />
      <Loaded query={plugins}>{(items) => <Lists plugins={items} />}</Loaded>
    </Screen>
  );
}

function Lists({ plugins }: { plugins: Item<"plugin.list">[] }) {
  const t = useMessages();
  const installed = plugins.filter(({ state }) => state !== "available");
  const available = plugins.filter(({ state }) => state === "available");
  return (
    <>
      <Section title={t.installed}>
        {installed.length === 0 ? (
          <Empty icon={Puzzle} title={t.noneInstalled} hint={t.noneInstalledHint} />
        ) : (
          <List>
            {installed.map((plugin) => (
              <Row
                key={plugin.id}
                link={{ to: "/settings/plugins/$id", params: { id: plugin.id } }}
                title={plugin.title}
                detail={plugin.problem ?? plugin.description}
              >
                {plugin.version}
                <StateBadge plugin={plugin} />
              </Row>
            ))}
          </List>
        )}
      </Section>
      {available.length > 0 && (
        <Section title={t.available}>
          <List>
            {available.map(({ name, title, description }) => (
              <Row key={name} title={title} detail={description}>
                <InstallButton name={name} title={title} />
              </Row>
            ))}
          </List>
        </Section>
      )}
    </>
  );
}

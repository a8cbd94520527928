import { useRead } from "@/api/hooks";
import { presentResource } from "@/features/workspace/kinds";
import { List, Row } from "@/ui/List";
import { shownData } from "@/ui/Loaded";
import { Section } from "@/ui/Screen";
import { useMessages } from "./messages";

/** The way into a specialist's archive, for those who may open it. */
export function Archive({ id }: { id: string }) {
  const t = useMessages();
  const space = shownData(useRead("resource.get", { id }));
  if (!space) return null;

  const { Icon, link } = presentResource(id);
  return (
    <Section title={t.archive} description={t.archiveHint}>
      <List>
        <Row link={link} icon={<Icon className="text-muted" />} title={space.title} />
      </List>
    </Section>
  );
}

import { useParams } from "@tanstack/react-router";
import { FileText } from "lucide-react";
import { usePages, useRead } from "@/api/hooks";
import type { Resource } from "@/api/types";
import { Empty } from "@/ui/Empty";
import { List, Row } from "@/ui/List";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { Screen } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { presentResource } from "./kinds";
import { useMessages } from "./messages";
import { ResourceHeader } from "./ResourceHeader";

export default function SpaceScreen() {
  const t = useMessages();
  const { id } = useParams({ from: "/app/spaces/$id" });
  const space = useRead("resource.get", { id });
  const children = usePages("resource.list", { parent: id });

  return (
    <Screen>
      <Loaded query={space}>
        {(resource) => (
          <>
            <ResourceHeader resource={resource} />
            <Loaded
              query={children}
              empty={<Empty icon={FileText} title={t.noPages} hint={t.noPagesHint} />}
            >
              {(items) => (
                <List>
                  {items.map((child) => (
                    <ResourceRow key={child.id} resource={child} />
                  ))}
                </List>
              )}
            </Loaded>
            <LoadMore query={children} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function ResourceRow({ resource }: { resource: Resource }) {
  const { Icon, link } = presentResource(resource);
  return (
    <Row link={link} icon={<Icon className="text-muted" />} title={resource.title}>
      <Time at={resource.createdAt} />
    </Row>
  );
}

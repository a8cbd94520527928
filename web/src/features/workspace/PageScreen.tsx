import { useParams } from "@tanstack/react-router";
import { useRead } from "@/api/hooks";
import { Loaded } from "@/ui/Loaded";
import { Markdown } from "@/ui/Markdown";
import { Screen } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { useMessages } from "./messages";
import { ResourceHeader } from "./ResourceHeader";

export default function PageScreen() {
  const t = useMessages();
  const { id } = useParams({ from: "/app/pages/$id" });
  const page = useRead("page.get", { id });
  const resource = useRead("resource.get", { id }).data;

  return (
    <Screen narrow>
      <Loaded query={page}>
        {({ title, markdown, version, updatedAt }) => (
          <>
            {resource && (
              <ResourceHeader
                resource={resource}
                description={
                  <>
                    {t.version(version)} · <Time at={updatedAt} />
                  </>
                }
              />
            )}
            <Markdown text={withoutTitle(markdown, title)} className="text-[15px]" />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

/** Agents often open a page by repeating its title, which is already shown above it. */
function withoutTitle(markdown: string, title: string): string {
  const heading = `# ${title}\n`;
  return markdown.startsWith(heading) ? markdown.slice(heading.length) : markdown;
}

import { useParams } from "@tanstack/react-router";
import { BookOpen } from "lucide-react";
import type { Output } from "@/api/actions";
import { useRead } from "@/api/hooks";
import { CapabilityLink } from "@/features/capabilities/CapabilityLink";
import { Code } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Fact, Facts } from "@/ui/Facts";
import { Loaded } from "@/ui/Loaded";
import { Markdown } from "@/ui/Markdown";
import { Notice } from "@/ui/Notice";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { useMessages } from "./messages";

export default function SkillScreen() {
  const { id } = useParams({ from: "/app/skills/$id" });
  const skill = useRead("skill.get", { id });
  return (
    <Screen>
      <Loaded query={skill}>{(data) => <Skill skill={data} />}</Loaded>
    </Screen>
  );
}

function Skill({ skill }: { skill: Output<"skill.get"> }) {
  const t = useMessages();
  return (
    <>
      <ScreenHeader
        title={skill.name}
        description={skill.description}
        back={{ label: t.skills, link: { to: "/skills" } }}
      />
      {skill.unavailable && (
        <Notice tone="warning" title={t.unavailable}>
          {skill.unavailable}
        </Notice>
      )}
      <Facts>
        <Fact label={t.id}>
          <Code>{skill.id}</Code>
        </Fact>
        <Fact label={t.version}>{skill.version}</Fact>
        <Fact label={t.source}>{skill.source.id}</Fact>
        <Fact label={t.uses}>
          {skill.requiredCapabilities?.map((id) => (
            <span key={id} className="mr-3 inline-block">
              <CapabilityLink id={id} />
            </span>
          ))}
        </Fact>
      </Facts>
      <Card icon={BookOpen} title={t.method}>
        <Markdown text={skill.instructions ?? ""} />
      </Card>
    </>
  );
}

import { useParams } from "@tanstack/react-router";
import { useRead } from "@/api/hooks";
import { Loaded } from "@/ui/Loaded";
import { Screen } from "@/ui/Screen";
import { SkillForm } from "./SkillForm";

export default function EditSkillScreen() {
  const { id } = useParams({ from: "/app/skills/$id/edit" });
  const query = useRead("skill.get", { id });
  return (
    <Screen narrow>
      <Loaded query={query}>{(skill) => <SkillForm skill={skill} />}</Loaded>
    </Screen>
  );
}

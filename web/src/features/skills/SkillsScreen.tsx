import { BookOpen } from "lucide-react";
import { useAll } from "@/api/hooks";
import { CapabilityList } from "@/features/capabilities/CapabilityList";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { useMessages } from "./messages";

export default function SkillsScreen() {
  const t = useMessages();
  const skills = useAll("skill.list", {});
  return (
    <Screen>
      <ScreenHeader title={t.skills} description={t.skillsHint} />
      <Loaded
        query={skills}
        empty={<Empty icon={BookOpen} title={t.nothing} hint={t.nothingHint} />}
      >
        {(items) => <CapabilityList items={items} />}
      </Loaded>
    </Screen>
  );
}

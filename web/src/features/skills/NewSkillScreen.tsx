import { Screen } from "@/ui/Screen";
import { SkillForm } from "./SkillForm";

export default function NewSkillScreen() {
  return (
    <Screen narrow>
      <SkillForm />
    </Screen>
  );
}

import { Link } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { usePages } from "@/api/hooks";
import { Suggestions } from "@/features/habits/Suggestions";
import { buttonStyle } from "@/ui/Button";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { GoalList, NoGoals } from "./GoalList";
import { useMessages } from "./messages";

export default function GoalsScreen() {
  const t = useMessages();
  const goals = usePages("goal.list", {});
  const newGoal = (
    <Link to="/" className={buttonStyle("primary")}>
      <Plus />
      {t.newGoal}
    </Link>
  );

  return (
    <Screen>
      <ScreenHeader title={t.goals} description={t.goalsHint} actions={newGoal} />
      <Suggestions />
      <Loaded query={goals} empty={<NoGoals />}>
        {(items) => <GoalList goals={items} />}
      </Loaded>
      <LoadMore query={goals} />
    </Screen>
  );
}

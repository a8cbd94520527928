import { Screen, ScreenHeader } from "@/ui/Screen";
import { Catalogue } from "./Catalogue";
import { useMessages } from "./messages";
import { NoModelNotice } from "./NoModelNotice";
import { PausedGoalsNotice } from "./PausedGoalsNotice";
import { Providers } from "./Providers";
import { Roles } from "./Roles";

export default function ModelsScreen() {
  const t = useMessages();
  return (
    <Screen>
      <ScreenHeader title={t.models} description={t.modelsHint} />
      <NoModelNotice />
      <PausedGoalsNotice />
      <Roles />
      <Providers />
      <Catalogue />
    </Screen>
  );
}

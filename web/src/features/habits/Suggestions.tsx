import { Link } from "@tanstack/react-router";
import { Repeat } from "lucide-react";
import type { Item } from "@/api/actions";
import { useAction, useRead } from "@/api/hooks";
import { toNames } from "@/features/comments/mentions";
import { Code } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Card } from "@/ui/Card";
import { toastOnError } from "@/ui/toast";
import { MakeButton } from "./MakeButton";
import { useMessages } from "./messages";
import { useSpending } from "./useSpending";

/** Work that has been repeated often enough to be worth a script. */
export function Suggestions({ most }: { most?: number }) {
  const suggestions = useRead("habit.list", {}).data?.items;
  return suggestions?.slice(0, most).map((one) => <Suggestion key={one.goal} {...one} />);
}

function Suggestion({ goal, runs, spent, capabilities }: Item<"habit.list">) {
  const t = useMessages();
  const spending = useSpending();
  const dismiss = useAction("habit.dismiss");
  const asked = useRead("goal.get", { id: goal }).data?.description;
  return (
    <Card icon={Repeat} title={t.suggestion(runs)}>
      {asked && (
        <Link
          to="/goals/$id"
          params={{ id: goal }}
          className="line-clamp-2 rounded font-medium wrap-anywhere hover:underline"
        >
          {toNames(asked).text}
        </Link>
      )}
      <div className="flex flex-wrap gap-1.5">
        {[...new Set(capabilities)].map((capability) => (
          <Code key={capability}>{capability}</Code>
        ))}
      </div>
      <p className="text-muted">{t.cost(spending(spent))}</p>
      <div className="flex flex-wrap gap-2">
        <MakeButton goal={goal} />
        <Button
          variant="ghost"
          busy={dismiss.isPending}
          onClick={() => dismiss.mutate({ goal }, toastOnError)}
        >
          {t.dismiss}
        </Button>
      </div>
    </Card>
  );
}

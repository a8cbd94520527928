import { useNavigate, useParams } from "@tanstack/react-router";
import { useState } from "react";
import { useAction, useRead } from "@/api/hooks";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { AutomationForm } from "./AutomationForm";
import { useMessages } from "./messages";
import type { Automation } from "./model";

const optional = ["description", "retry", "onFailure", "daily"] as const;

export default function EditScreen() {
  const { id } = useParams({ from: "/app/automations/$id/edit" });
  return (
    <Screen narrow>
      <Loaded query={useRead("automation.get", { id })}>
        {(automation) => <Editor automation={automation} />}
      </Loaded>
    </Screen>
  );
}

function Editor({ automation: { id, name, draft } }: { automation: Automation }) {
  const t = useMessages();
  const navigate = useNavigate();
  // The revision that the form started from, so that someone else's save is a conflict.
  const [baseRevision] = useState(draft.revision);
  const link = { to: "/automations/$id", params: { id } } as const;
  const update = useAction("automation.update", () => navigate(link));
  return (
    <>
      <ScreenHeader title={t.editing(name)} back={{ label: name, link }} />
      <AutomationForm
        initial={draft.definition}
        change={update}
        onSubmit={(definition) => {
          const clear = optional.filter((setting) => !definition[setting]);
          update.mutate({ id, baseRevision, clear, ...definition });
        }}
      />
    </>
  );
}

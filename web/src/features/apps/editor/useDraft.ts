import { useState } from "react";
import { call } from "@/api/actions";
import { useChange } from "@/api/hooks";
import type { Definition, Draft } from "../model";

export type Edit = (change: Partial<Definition>) => void;

/** The saved draft with this person's edits laid over it. A save sends only the parts that they touched. */
export function useDraft(id: string, draft: Draft) {
  const [edits, setEdits] = useState<Partial<Definition>>({});
  const [base, setBase] = useState(draft.revision);
  const changed = Object.keys(edits).length > 0;

  const save = useChange(
    async (baseRevision: number) => {
      const removeForm = "form" in edits && !edits.form;
      const { revision } = await call("app.update", { id, baseRevision, removeForm, ...edits });
      setBase(revision);
      return new Map<string, unknown>(Object.entries(edits));
    },
    // What was typed while the save was under way is still to be saved.
    (sent) =>
      setEdits((now) =>
        Object.fromEntries(
          Object.entries(now).filter(
            ([part, value]) => !sent.has(part) || sent.get(part) !== value,
          ),
        ),
      ),
  );

  const edit: Edit = (change) => {
    if (!changed) setBase(draft.revision);
    setEdits((now) => ({ ...now, ...change }));
  };

  return {
    definition: { ...draft.definition, ...edits },
    changed,
    /** Someone else has saved since these edits began. */
    stale: changed && !save.isPending && draft.revision > base,
    saving: save.isPending,
    error: save.error,
    edit,
    save: () => save.mutate(base),
    saveOver: () => save.mutate(draft.revision),
    discard: () => {
      setEdits({});
      save.reset();
    },
  };
}

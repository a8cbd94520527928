import { useQueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import { toastOnError } from "@/ui/toast";
import { useMessages } from "./messages";

type Change = () => Promise<unknown>;

/** Makes a change at once, and offers to take it back in place of asking first. */
export function useUndoable() {
  const t = useMessages();
  const client = useQueryClient();
  const run = (change: Change) => change().then(() => client.invalidateQueries());

  return async (message: string, change: Change, undo: Change) => {
    try {
      await run(change);
      const onClick = () => void run(undo).catch(toastOnError.onError);
      toast(message, { action: { label: t.undo, onClick }, duration: 10_000 });
    } catch (error) {
      toastOnError.onError(error as Error);
    }
  };
}

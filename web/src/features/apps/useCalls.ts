import { useEffect, useRef, useState } from "react";
import { executeOnce } from "@/api/actions";
import { hasCode } from "@/api/http";
import { taskEnd } from "@/api/tasks";
import type { CallFunction, Opened } from "./model";

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Calls the functions of one open app, all in its session, and tells which calls wait for a card. */
export function useCalls({ id, session, approver }: Opened) {
  const [waiting, setWaiting] = useState<{ taskId: string; approvalId?: string }[]>([]);
  // The keys of calls whose answer was lost. To make one again cannot do it twice.
  const unanswered = useRef(new Map<string, string>());
  const closed = useRef<AbortSignal>(undefined);
  useEffect(() => {
    const controller = new AbortController();
    closed.current = controller.signal;
    return () => controller.abort();
  }, []);

  async function start(name: string, input: unknown) {
    const same = JSON.stringify([name, input]);
    const key = unanswered.current.get(same) ?? newKey();
    unanswered.current.delete(same);
    try {
      return await executeOnce("app.call", { id, function: name, input, session }, key);
    } catch (error) {
      if (hasCode(error, "offline")) unanswered.current.set(same, key);
      throw error;
    }
  }

  const call: CallFunction = async (name, input) => {
    const { data, taskId, approvalId } = await start(name, input);
    if (!taskId || data !== undefined) return data;
    // An approver may take days, and the list of entries follows that.
    if (name === "submit" && approver) return { waiting: true };
    setWaiting((all) => [...all, { taskId, approvalId }]);
    try {
      return (await taskEnd(taskId, closed.current)).result;
    } finally {
      setWaiting((all) => all.filter((one) => one.taskId !== taskId));
    }
  };
  return { call, waiting };
}

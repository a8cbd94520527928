import { call } from "./actions";
import { ApiError } from "./http";

/** How long to pause between two looks. A task that waits for a person takes a while. */
const pauses: Partial<Record<string, number>> = { pending: 250, running: 250, waiting: 1000 };

/** Waits for a task to complete, and throws if it ends any other way. */
export async function taskEnd(id: string, signal?: AbortSignal) {
  for (;;) {
    const task = await call("task.get", { id }, signal);
    const { status, error } = task;
    if (status === "completed") return task;
    if (!pauses[status]) {
      const code = status === "cancelled" ? status : (error?.code ?? status);
      throw new ApiError(code, error?.message ?? status, error?.details);
    }
    await new Promise((resolve) => setTimeout(resolve, pauses[status]));
  }
}

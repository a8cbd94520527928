import { call, execute, type Input, type Output } from "@/api/actions";
import { ApiError } from "@/api/http";

const pollMilliseconds = 250;

/** Starts a long action and waits for its end, as if it had run inline. */
export async function runTask<Id extends "table.import" | "table.export">(
  id: Id,
  input: Input<Id>,
  onStart?: (task: string) => void,
): Promise<{ data: Output<Id>; executionId?: string }> {
  const started = await execute(id, input);
  if (!started.taskId) return started;
  onStart?.(started.taskId);

  for (;;) {
    const { status, result, error, executionId } = await call("task.get", { id: started.taskId });
    if (status === "completed") return { data: result as Output<Id>, executionId };
    if (!["waiting", "pending", "running"].includes(status)) {
      const code = status === "cancelled" ? status : (error?.code ?? status);
      throw new ApiError(code, error?.message ?? status, error?.details);
    }
    await new Promise((resolve) => setTimeout(resolve, pollMilliseconds));
  }
}

/** A download's address on this origin, where the browser is signed in whatever the public URL. */
export function localAddress(url: string): string {
  const { pathname, search } = new URL(url, location.href);
  return pathname + search;
}

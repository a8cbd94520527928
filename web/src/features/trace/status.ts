const finalStatuses = ["completed", "failed", "cancelled", "skipped", "unknown"];

/** Whether a goal, step or task has ended, however it went. */
export function hasEnded({ status }: { status: string }): boolean {
  return finalStatuses.includes(status);
}

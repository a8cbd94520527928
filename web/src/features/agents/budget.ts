import type { Agent } from "@/api/types";

/** The limits in a budget. `scale` turns the unit that people use into the server's. */
export const budgetLimits: { name: keyof Agent["budget"]; scale: number }[] = [
  { name: "maxMoney", scale: 1 },
  { name: "maxTokens", scale: 1 },
  { name: "maxIterations", scale: 1 },
  { name: "maxTasks", scale: 1 },
  { name: "maxExecutionTimeMs", scale: 60_000 },
];

import type { Item, Output } from "./actions";

// Short names for the generated types that several features share.

export type Me = Output<"user.me">;
export type Goal = Output<"goal.get">;
export type Run = Output<"run.get">;
export type Step = Item<"run.steps">;
export type Approval = Item<"approval.list">;
export type Agent = Output<"agent.get">;
export type Resource = Item<"resource.list">;
export type OpenResource = Output<"resource.get">;
export type Person = Item<"user.list">;

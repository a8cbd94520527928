import type { Item, Output } from "@/api/actions";
import { browserZone } from "@/features/tables/model";

export type Automation = Output<"automation.get">;
export type Version = Automation["draft"];
export type Definition = Version["definition"];
export type Trigger = Definition["trigger"];
export type Target = Definition["target"];
export type Schedule = NonNullable<Trigger["schedule"]>;
export type Watch = NonNullable<Trigger["table"]>;
export type Run = Item<"automation.runs">;

export const usualChanges: NonNullable<Watch["on"]> = ["created", "updated"];

export const stateTones = {
  draft: "neutral",
  on: "success",
  off: "neutral",
  lapsed: "danger",
} as const;

export function freshTrigger(kind: Trigger["kind"]): Trigger {
  const settings = {
    manual: {},
    schedule: { schedule: { cron: "0 9 * * *", timeZone: browserZone() } },
    table: { table: { table: "" } },
    event: { event: { type: "file.created" } },
    webhook: { webhook: { scheme: "standard" } },
  } as const;
  return { kind, ...settings[kind] };
}

const starter = `export async function run(input, { call, log }) {
  log("Started with", input);
}
`;

export function freshTarget(kind: Target["kind"]): Target {
  if (kind === "script") return { kind, code: starter };
  return kind === "goal" ? { kind, goal: { description: "" } } : { kind, id: "" };
}

export const keysOf = <Key extends string>(labels: Record<Key, string>) =>
  Object.keys(labels) as Key[];

import { request, type Body, type Reply } from "./http";
import type { paths } from "./schema";

type IdOf<Path> = Path extends `/api/actions/${infer Id}` ? Id : never;
type Operation<Id extends ActionId> = paths[`/api/actions/${Id}`]["post"];

/** The id of every action that the server declares, such as "goal.get". */
export type ActionId = IdOf<keyof paths>;

export type Input<Id extends ActionId> = Body<Operation<Id>>;

export type Output<Id extends ActionId> =
  Reply<Operation<Id>> extends { data?: infer Data } ? Data : never;

/** The actions that answer with a list. */
export type ListId = {
  [Id in ActionId]: Output<Id> extends { items: unknown[] } ? Id : never;
}[ActionId];

export type Item<Id extends ListId> = Output<Id> extends { items: (infer T)[] } ? T : never;

interface Outcome<Data> {
  data: Data;
  /** Names the record of a write. */
  executionId?: string;
  /** Set in place of the data while a task is running. */
  taskId?: string;
  /** Set while the call waits for a card. */
  approvalId?: string;
}

/** Runs an action and returns the whole reply. */
export function execute<Id extends ActionId>(id: Id, input: Input<Id>, signal?: AbortSignal) {
  return request<Outcome<Output<Id>>>(`/api/actions/${id}`, input, signal);
}

/** Runs an action and returns its data. */
export async function call<Id extends ActionId>(id: Id, input: Input<Id>, signal?: AbortSignal) {
  return (await execute(id, input, signal)).data;
}

/** Runs a write under an idempotency key, so that trying again after a lost answer is safe. */
export function executeOnce<Id extends ActionId>(id: Id, input: Input<Id>, key: string) {
  const headers = { "Idempotency-Key": key };
  return request<Outcome<Output<Id>>>(`/api/actions/${id}`, input, undefined, headers);
}

/** Like executeOnce, but returns the data. */
export async function callOnce<Id extends ActionId>(id: Id, input: Input<Id>, key: string) {
  return (await executeOnce(id, input, key)).data;
}

import { queryOptions } from "@tanstack/react-query";
import { call, type Input } from "@/api/actions";
import type { Column, Filter, Row, Value, View } from "./model";

export async function readRows(input: Input<"table.query">, signal?: AbortSignal): Promise<Row[]> {
  const { items, labels = {} } = await call("table.query", input, signal);
  return items.map((item) => ({
    ...item,
    labels: Object.fromEntries(
      Object.entries(labels).map(([name, names]) => [name, names[String(item.values[name])]]),
    ),
  }));
}

/** The start of the key of every list of a table's rows that is in the cache. */
export const rowsKey = (table: string) => ["table.query", table, "rows"];

export function rowsQuery(input: Input<"table.query">) {
  return queryOptions({
    queryKey: [...rowsKey(input.table), input],
    queryFn: ({ signal }) => readRows(input, signal),
    gcTime: 30_000,
  });
}

/** Which rows to read. */
export interface Selection {
  table: string;
  view?: string;
  filter?: Filter[];
}

/** A filter that is still being written does not apply yet. */
export function completeFilters(view: View): Filter[] {
  return (view.filter ?? []).filter(({ op, value }) => op === "empty" || value != null);
}

/** Narrows a selection to the rows that have one value in a column. */
export function within(selection: Selection, column: Column, value: Value): Selection {
  const filter = [...(selection.filter ?? []), matching(column, value)];
  return { ...selection, filter };
}

function matching({ id, type }: Column, value: Value): Filter {
  if (value === null) return { column: id, op: "empty" };
  // Unlike "eq", "in" tells an unticked box from one that was never touched, as grouping does.
  return type === "multiselect"
    ? { column: id, op: "eq", value }
    : { column: id, op: "in", value: [value] };
}

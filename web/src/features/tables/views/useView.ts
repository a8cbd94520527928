import { useState } from "react";
import { findColumn, type Table, type View } from "../model";
import { completeFilters, type Selection } from "../queries";

export type Look = ReturnType<typeof useView>;

/** The view on screen: a saved one, or all rows, with this person's unsaved changes on top. */
export function useView(table: Table, saved: View | undefined) {
  const [drafts, setDrafts] = useState<Record<string, Partial<View> | undefined>>({});
  const key = saved?.id ?? "";
  const draft = drafts[key];
  const view = withColumnIds(table, { name: "", ...saved, ...draft });

  // Asking by the view's id uses its index, which keeps a large table fast.
  const asSaved = saved && !draft?.filter && !draft?.sort;
  const selection: Selection = asSaved
    ? { table: table.id, view: saved.id }
    : { table: table.id, filter: completeFilters(view) };

  return {
    view,
    selection,
    sort: view.sort,
    columns: table.columns.filter(({ id }) => !view.hidden.includes(id)),
    changed: draft !== undefined,
    change: (change: Partial<View>) => setDrafts({ ...drafts, [key]: { ...draft, ...change } }),
    reset: () => setDrafts({ ...drafts, [key]: undefined }),
  };
}

/** Names every column by its id, which survives renaming, and drops those that are gone. */
export function withColumnIds(table: Table, view: View) {
  const idOf = (name: string) => findColumn(table, name)?.id;
  const respell = <Part extends { column: string }>(parts: Part[] = []) =>
    parts.flatMap((part) => {
      const column = idOf(part.column);
      return column ? [{ ...part, column }] : [];
    });
  const widths = Object.entries(view.widths ?? {}).map(([column, width]) => ({ column, width }));

  return {
    ...view,
    filter: respell(view.filter),
    sort: respell(view.sort),
    groupBy: respell(view.groupBy && [view.groupBy]).at(0),
    measure: respell(view.measure && [view.measure]).at(0),
    hidden: (view.hidden ?? []).flatMap((name) => idOf(name) ?? []),
    widths: Object.fromEntries(respell(widths).map(({ column, width }) => [column, width])),
  };
}

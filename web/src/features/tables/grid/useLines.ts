import {
  keepPreviousData,
  noop,
  useQueries,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { call } from "@/api/actions";
import { useRead } from "@/api/hooks";
import { shownData } from "@/ui/Loaded";
import { useTable } from "../context";
import { cellOfGroup, findColumn, isNumeric, type Column, type Group, type Row } from "../model";
import { rowsQuery, within, type Selection } from "../queries";
import type { Look } from "../views/useView";

const windowSize = 100;
/** Sums read every row after every change, which a larger table should not pay for unasked. */
const mostSummed = 100_000;

/** A run of rows: all of them, or one group's beneath its heading. */
interface Section {
  selection: Selection;
  group?: Group;
  /** The line of its first row. */
  start: number;
  count: number;
}

export type Line =
  | { kind: "heading"; group: Group }
  | { kind: "row"; number: number; /** Missing until it has loaded. */ row?: Row }
  | { kind: "end" };

export type Lines = ReturnType<typeof useLines>;

export const groupKey = (group: Group) => JSON.stringify(Object.values(group.group));

/**
 * The grid's lines, of which only those in `spans` are loaded. Counts say how many there are, and
 * rows come in windows by offset, so that a jump to any place costs one request.
 */
export function useLines(look: Look, spans: [number, number][], collapsed: Set<string>) {
  const { table, editing } = useTable();
  const client = useQueryClient();
  const { selection, sort } = look;
  const groupedBy = findColumn(table, look.view.groupBy?.column);
  const summed = look.columns.filter(
    (column) => isNumeric(column) && !table.key.includes(column.name),
  );
  const measures = summed.map(({ id }) => ({ op: "sum" as const, column: id }));

  // The answer carries its question, so that the last one can stay while the next is on its way.
  const counting = {
    ...selection,
    ...(groupedBy && { groupBy: [{ column: groupedBy.id }], measures }),
  };
  const counts = useQuery({
    queryKey: ["table.aggregate", counting, sort, groupedBy?.name],
    queryFn: async ({ signal }) => {
      const [{ items }] = await Promise.all([
        call("table.aggregate", counting, signal),
        groupedBy ?? client.query(windowQuery(selection, sort, 0)).catch(noop),
      ]);
      return { groups: items, selection, sort, groupedBy, summed };
    },
    placeholderData: keepPreviousData,
  });
  const counted = shownData(counts);
  const rowCount = counted?.groups.reduce((sum, { count }) => sum + count, 0) ?? 0;

  const sections: Section[] = [];
  let end = 0;
  for (const group of counted?.groups ?? []) {
    const column = counted?.groupedBy;
    const all = counted?.selection ?? selection;
    const section = column
      ? {
          selection: within(all, column, cellOfGroup(group, column).value),
          group,
          start: end + 1,
          count: collapsed.has(groupKey(group)) ? 0 : group.count,
        }
      : { selection: all, start: 0, count: group.count };
    sections.push(section);
    end = section.start + section.count;
  }

  function windowsOver(from: number, to: number) {
    return sections.flatMap((section) => {
      const first = Math.max(from - section.start, 0);
      const last = Math.min(to - section.start, section.count - 1);
      const found = [];
      for (
        let offset = first - (first % windowSize);
        first <= last && offset <= last;
        offset += windowSize
      ) {
        const query = windowQuery(section.selection, counted?.sort, offset);
        found.push({
          start: section.start + offset,
          size: Math.min(windowSize, section.count - offset),
          query,
        });
      }
      return found;
    });
  }

  const wanted = spans.flatMap(([from, to]) => windowsOver(from, to));
  const windows = [...new Map(wanted.map((window) => [window.start, window])).values()];
  const results = useQueries({ queries: windows.map(({ query }) => query) });
  const loaded = new Map<number, Row>();
  results.forEach((result, index) => {
    const { start = 0, size = 0 } = windows[index] ?? {};
    shownData(result)
      ?.slice(0, size)
      .forEach((row, offset) => loaded.set(start + offset, row));
  });

  const hasTotals = measures.length > 0 && rowCount > 0 && rowCount <= mostSummed;
  const totals = useRead("table.aggregate", { ...selection, measures }, { enabled: hasTotals });

  return {
    ready: counted !== undefined,
    failure: [counts, ...results].find((query) => query.error && !shownData<unknown>(query)),
    /** The line after the last row. */
    end,
    rowCount,
    groupedBy: counted?.groupedBy,
    hasTotals,

    at(line: number): Line {
      const section = sections.findLast(({ start, group }) => start - (group ? 1 : 0) <= line);
      if (!section || line >= end) return { kind: "end" };
      if (section.group && line < section.start) return { kind: "heading", group: section.group };
      const row = loaded.get(line);
      return { kind: "row", number: line - section.start + 1, row: row && editing.shown(row) };
    },

    lineOf: (id: string) => [...loaded].find(([, row]) => row.id === id)?.[0],

    countRows: (from: number, to: number) =>
      sections.reduce(
        (sum, { start, count }) =>
          sum + Math.max(0, Math.min(to + 1, start + count) - Math.max(from, start)),
        0,
      ),

    /** A column's sum over one group, or over all rows. */
    sum(column: Column, group?: Group) {
      const index = (group ? counted?.summed : summed)?.findIndex(({ id }) => id === column.id);
      return (group ?? totals.data?.items[0])?.measures[index ?? -1] as string | undefined;
    },

    /** The rows on some lines, if all of them have loaded. */
    loadedRows(from: number, to: number): Row[] | undefined {
      const rows = windowsOver(from, to).flatMap(({ start, size }) =>
        linesWithin(start, size, from, to).map((line) => loaded.get(line)),
      );
      return rows.every((row) => row !== undefined) ? rows.map(editing.shown) : undefined;
    },

    /** The rows on some lines: as they are shown or, where they are not, as they are now. */
    async rows(from: number, to: number): Promise<Row[]> {
      const parts = windowsOver(from, to).map(async ({ start, size, query }) => {
        const fetched = loaded.has(start) ? [] : await client.query(query);
        return linesWithin(start, size, from, to).flatMap(
          (line) => loaded.get(line) ?? fetched[line - start] ?? [],
        );
      });
      return (await Promise.all(parts)).flat().map(editing.shown);
    },
  };
}

function windowQuery(selection: Selection, sort: Look["sort"] | undefined, offset: number) {
  return rowsQuery({ ...selection, sort, offset, limit: windowSize });
}

function linesWithin(start: number, size: number, from: number, to: number): number[] {
  return Array.from({ length: size }, (_, offset) => start + offset).filter(
    (line) => from <= line && line <= to,
  );
}

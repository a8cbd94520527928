import { useEffect, useEffectEvent, type RefObject } from "react";
import type { DataGridHandle } from "react-data-grid";
import { toast } from "sonner";
import { useTable } from "../context";
import { useMessages } from "../messages";
import { cellOf, isWritable, type Column } from "../model";
import type { NewRow } from "../writer";
import { copy, paste, readClips } from "./clipboard";
import { heightOf, widthOf, type Range } from "./range";
import type { Lines } from "./useLines";

/** The most rows that the server changes in one step. */
const mostRows = 5000;

/** Copies, cuts, pastes, clears and deletes the selected cells. Each is one write and one undo. */
export function useRangeActions(options: {
  grid: RefObject<DataGridHandle | null>;
  lines: Lines;
  columns: Column[];
  range: Range | undefined;
  /** What a new row starts with, so that it shows in this view. */
  defaults: NewRow;
}) {
  const { grid, lines, columns, range, defaults } = options;
  const t = useMessages();
  const { table, canEdit, editing } = useTable();
  const columnsOf = ({ left, right }: Range) => columns.slice(left - 1, right);

  function attempt(action: (range: Range) => Promise<unknown>) {
    if (!range) return;
    if (heightOf(range) > mostRows) toast.error(t.tooManyRows(mostRows));
    else action(range).catch(editing.fail);
  }

  async function clear(range: Range) {
    const rows = await lines.rows(range.top, range.bottom);
    const edits = rows.flatMap((row) =>
      columnsOf(range)
        .filter((column) => isWritable(column) && cellOf(row, column).value !== null)
        .map((column) => ({ row, column, value: null })),
    );
    await editing.write(edits);
  }

  async function copyTo(clipboard: DataTransfer, range: Range) {
    const shown = lines.loadedRows(range.top, range.bottom);
    const rows = shown ?? (await lines.rows(range.top, range.bottom));
    const text = copy(rows, columnsOf(range), table.timeZone);
    // The event's clipboard closes at the first wait.
    if (shown) clipboard.setData("text/plain", text);
    else await navigator.clipboard.writeText(text);
  }

  async function pasteText(text: string, range: Range) {
    const clips = readClips(text);
    const width = clips.reduce((widest, line) => Math.max(widest, line.length), 0);
    const room = columns.length - range.left + 1;
    if (clips.length > mostRows) throw new Error(t.tooManyRows(mostRows));
    if (width > room) throw new Error(t.tooWide(width, room));

    const only = clips.length === 1 && width === 1 ? clips[0]?.[0] : undefined;
    if (only && range.top < lines.end) {
      // One value fills the whole selection.
      const rows = await lines.rows(range.top, range.bottom);
      const filled = rows.map(() => Array.from({ length: widthOf(range) }, () => only));
      await editing.write(paste(filled, rows, columnsOf(range)).edits);
      return;
    }
    // Between groups there are headings, at most one for each row.
    const reach = lines.groupedBy ? 2 * clips.length : clips.length - 1;
    const rows = await lines.rows(range.top, range.top + reach);
    const { edits, add } = paste(clips, rows, columns.slice(range.left - 1));
    const added = await editing.write(
      edits,
      add.map((row) => ({ ...defaults, ...row })),
    );
    if (added.length > 0) editing.offerUndo(t.rowsAdded(added.length));
  }

  // Browsers send these to where text was last selected, which need not be where the focus is.
  const onClipboard = useEffectEvent((event: ClipboardEvent) => {
    const clipboard = event.clipboardData;
    if (!clipboard || !range || !grid.current?.element?.contains(document.activeElement)) return;
    event.preventDefault();
    event.stopPropagation();
    attempt(async (range) => {
      if (event.type !== "paste") await copyTo(clipboard, range);
      if (canEdit && event.type === "cut") await clear(range);
      if (canEdit && event.type === "paste")
        await pasteText(clipboard.getData("text/plain"), range);
    });
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["copy", "cut", "paste"] as const) {
      document.addEventListener(type, onClipboard, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return {
    clear: () => attempt(clear),
    deleteRows: () =>
      attempt(async ({ top, bottom }) => {
        const rows = await lines.rows(top, bottom);
        if (rows.length > 0) await editing.deleteRows(rows);
      }),
  };
}

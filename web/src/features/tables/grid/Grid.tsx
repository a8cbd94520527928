import "react-data-grid/lib/styles.css";
import "./grid.css";
import { useEffect, useEffectEvent, useMemo, useRef, useState, type MouseEvent } from "react";
import { DataGrid, type CellKeyboardEvent, type DataGridHandle } from "react-data-grid";
import { execute } from "@/api/actions";
import { Failed, Skeleton } from "@/ui/Loaded";
import { CellEditor, type Exit } from "../cells/CellEditor";
import { useTable } from "../context";
import { cellOf, isWritable, type Cell, type Column, type Row } from "../model";
import { RowPanel } from "../rows/RowPanel";
import { defaultsFor, useAddRow } from "../rows/useAddRow";
import type { Look } from "../views/useView";
import { SheetContext } from "./cells";
import { Footer } from "./Footer";
import { clamp, rangeBetween, type Place } from "./range";
import { useGridColumns } from "./useGridColumns";
import { groupKey, useLines } from "./useLines";
import { useRangeActions } from "./useRangeActions";
import { lineHeight, useScroll } from "./useScroll";

/** The active cell, with the row that it is on and the far corner of the selection. */
interface Cursor extends Place {
  row?: string;
  corner?: Place;
}

interface OpenEditor {
  row: Row;
  column: Column;
  replace: boolean;
}

const steps: Partial<Record<string, [lines: number, columns: number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
/** The keys that the library handles. It would open an editor of its own for any other. */
const navigationKey = /^(Arrow.*|Page.*|Home|End|Tab)$/;
const totalsRow = [null];

export function Grid(props: {
  look: Look;
  widths: Record<string, number>;
  onResize: (column: string, width: number) => void;
}) {
  const { look, widths, onResize } = props;
  const { columns } = look;
  const { table, canEdit, editing, show } = useTable();
  const grid = useRef<DataGridHandle>(null);
  const dragging = useRef(false);
  const [cursor, setCursor] = useState<Cursor>();
  const [editor, setEditor] = useState<OpenEditor>();
  const [collapsed, setCollapsed] = useState(new Set<string>());
  const scroll = useScroll();
  const nearCursor: [number, number][] = cursor ? [[cursor.line - 1, cursor.line + 1]] : [];
  const lines = useLines(look, [scroll.span, ...nearCursor], collapsed);

  const { first, size } = scroll.part(lines.end + (canEdit ? 1 : 0));
  const numbers = useMemo(() => Array.from({ length: size }, (_, i) => first + i), [first, size]);
  const onCells =
    cursor && cursor.line >= first && cursor.line < first + size && cursor.column <= columns.length;
  const range = onCells ? rangeBetween(cursor, cursor.corner ?? cursor, columns.length) : undefined;
  const defaults = defaultsFor(table, look.view);
  const actions = useRangeActions({ grid, lines, columns, range, defaults });
  const addRow = useAddRow();
  const gridColumns = useGridColumns(look, widths, lines.end);

  function moveTo({ line, column }: Place, shouldFocus = true) {
    grid.current?.setActivePosition({ rowIdx: line - first, idx: column }, { shouldFocus });
  }

  const activeCell = () =>
    grid.current?.element?.querySelector<HTMLElement>("[aria-selected=true]");

  function extendTo(corner: Place) {
    if (!cursor || !onCells) return;
    const line = clamp(corner.line, 0, Math.max(lines.end - 1, 0));
    const column = clamp(corner.column, Math.min(cursor.column, 1), columns.length);
    setCursor({ ...cursor, corner: { line, column } });
  }

  // When others add, delete or reorder rows, the cursor stays with its row, not with its line.
  const movedTo = cursor?.row ? lines.lineOf(cursor.row) : undefined;
  const follow = useEffectEvent(() => {
    if (!cursor || movedTo === undefined || movedTo === cursor.line) return;
    moveTo({ ...cursor, line: movedTo }, grid.current?.element?.contains(document.activeElement));
  });
  useEffect(() => follow(), [movedTo]);

  function add() {
    const { filter, sort, groupBy } = look.view;
    const landsLast = filter.length + sort.length === 0 && !groupBy;
    const line = lines.end;
    addRow(defaults, (id) => {
      if (!landsLast) show(<RowPanel id={id} />);
      // After a dialog has closed and handed the focus back.
      else setTimeout(() => moveTo({ line, column: 1 }));
    });
  }

  /** Does what Enter means on a cell. With `replace`, a key has been typed instead. */
  function activate({ line: index, column: position }: Place, replace = false) {
    const line = lines.at(index);
    const column = columns[position - 1];
    if (line.kind === "row") {
      const { row } = line;
      if (!row) return;
      if (!column || !canEdit || !isWritable(column)) {
        if (!replace) show(<RowPanel id={row.id} />);
      } else if (column.type !== "boolean") setEditor({ row, column, replace });
      else if (!replace) void editing.write([{ row, column, value: !cellOf(row, column).value }]);
    } else if (replace) return;
    else if (line.kind === "end") add();
    else {
      const next = new Set(collapsed);
      if (!next.delete(groupKey(line.group))) next.add(groupKey(line.group));
      setCollapsed(next);
    }
  }

  function closeEditor({ row, column }: OpenEditor, cell: Cell | undefined, exit: Exit) {
    if (cell) void editing.write([{ row, column, ...cell }]);
    setEditor(undefined);
    if (exit === "away" || !cursor) return;
    activeCell()?.focus({ preventScroll: true });
    const sideways = { left: -1, right: 1, down: 0, stay: 0 }[exit];
    moveTo({
      line: Math.min(cursor.line + (exit === "down" ? 1 : 0), first + size - 1),
      column: clamp(cursor.column + sideways, 1, columns.length),
    });
  }

  function onKeyDown(event: CellKeyboardEvent) {
    if (!cursor || !onCells) return;
    const { key, shiftKey } = event;
    const command = event.metaKey || event.ctrlKey;
    const step = steps[key];
    const line = lines.at(cursor.line);
    const isTickBox = columns[cursor.column - 1]?.type === "boolean";

    if (step) {
      if (!shiftKey && !command) return;
      const from = shiftKey ? (cursor.corner ?? cursor) : cursor;
      const far = command ? size + columns.length : 1;
      const to = {
        line: clamp(from.line + step[0] * far, first, Math.min(lines.end, first + size) - 1),
        column: step[1] ? clamp(from.column + step[1] * far, 1, columns.length) : from.column,
      };
      if (shiftKey) extendTo(to);
      else moveTo(to);
      grid.current?.scrollToCell({ rowIdx: to.line - first, idx: to.column });
    } else if (command && key === "a") {
      moveTo({ line: first, column: 1 });
      setCursor({
        line: first,
        column: 1,
        corner: { line: lines.end - 1, column: columns.length },
      });
    } else if (key === "Escape") setCursor({ ...cursor, corner: undefined });
    else if (key === "Enter" && shiftKey && canEdit) add();
    else if (key === "Enter" || key === "F2" || (key === " " && isTickBox)) activate(cursor);
    else if (key === " ") {
      if (line.kind === "row" && line.row) show(<RowPanel id={line.row.id} />);
    } else if (canEdit && (key === "Delete" || key === "Backspace")) {
      if (cursor.column === 0) actions.deleteRows();
      else actions.clear();
    } else {
      // The key is left alone, so that it lands in the editor, which takes the focus first.
      const types = key === "Process" || (key.length === 1 && (!command || event.altKey));
      if (types) activate(cursor, true);
      return;
    }
    event.preventDefault();
    event.preventGridDefault();
  }

  function onClick(place: Place, event: MouseEvent) {
    if (event.shiftKey || event.detail > 1) return;
    const isRow = lines.at(place.line).kind === "row";
    const onBox =
      columns[place.column - 1]?.type === "boolean" && (event.target as Element).closest("svg");
    if (isRow ? onBox && canEdit : place.column <= 1) activate(place);
  }

  function reorder(column: string, target: string) {
    const position = table.columns.findIndex(({ id }) => id === target);
    editing.writer
      .perform(() => execute("table.column.update", { table: table.id, column, position }))
      .catch(editing.fail);
  }

  if (!lines.ready) {
    return (
      <div className="p-4">{lines.failure ? <Failed query={lines.failure} /> : <Skeleton />}</div>
    );
  }

  const onDragOver = (place: Place) => {
    if (dragging.current) extendTo(place);
  };
  return (
    <SheetContext value={{ lines, range, collapsed, onDragOver }}>
      {lines.failure && (
        <div className="p-2">
          <Failed query={lines.failure} />
        </div>
      )}
      <DataGrid
        ref={grid}
        aria-label={table.name}
        className="table-grid"
        columns={gridColumns}
        rows={numbers}
        rowHeight={lineHeight}
        headerRowHeight={lineHeight + 2}
        bottomSummaryRows={lines.hasTotals ? totalsRow : undefined}
        rowClass={(line) => (lines.at(line).kind === "heading" ? "group-heading" : undefined)}
        onScroll={({ currentTarget }) => scroll.onScroll(currentTarget)}
        onColumnResize={({ key }, width) => onResize(key, width)}
        onColumnsReorder={reorder}
        onActivePositionChange={({ rowIdx, column }) => {
          const line = lines.at(first + rowIdx);
          const row = line.kind === "row" && rowIdx >= 0 ? line.row?.id : undefined;
          setCursor({ line: first + rowIdx, column: column?.idx ?? 0, row });
        }}
        onCellKeyDown={(_, event) => {
          onKeyDown(event);
          if (!navigationKey.test(event.key)) event.preventGridDefault();
        }}
        onCellMouseDown={({ row, column }, event) => {
          if (event.shiftKey && onCells) {
            event.preventDefault();
            event.preventGridDefault();
            extendTo({ line: row, column: column.idx });
            return;
          }
          setCursor((old) => old && { ...old, corner: undefined });
          dragging.current = true;
          window.addEventListener("mouseup", () => (dragging.current = false), { once: true });
        }}
        onCellClick={({ row, column }, event) => onClick({ line: row, column: column.idx }, event)}
        onCellDoubleClick={({ row, column }, event) => {
          event.preventGridDefault();
          const opens = lines.at(row).kind === "row" && columns[column.idx - 1]?.type !== "boolean";
          if (opens) activate({ line: row, column: column.idx });
        }}
      />
      {editor && (
        <CellEditor
          column={editor.column}
          cell={cellOf(editor.row, editor.column)}
          replace={editor.replace}
          anchor={() => activeCell()?.getBoundingClientRect() ?? new DOMRect()}
          onClose={(cell, exit) => closeEditor(editor, cell, exit)}
        />
      )}
      <Footer
        lines={lines}
        range={range}
        part={{ first, size }}
        onPart={(step) => {
          scroll.turn(step);
          setCursor(undefined);
          grid.current?.element?.scrollTo({ top: 0 });
        }}
        onAdd={add}
        onDelete={actions.deleteRows}
      />
    </SheetContext>
  );
}

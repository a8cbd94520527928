import Papa from "papaparse";
import { cellOf, isReference, isWritable, type Cell, type Column, type Row } from "../model";
import { fromText, toText } from "../values";
import type { Edit, NewRow } from "../writer";

/** One cell on the clipboard. If it was copied here, it also knows the value behind its text. */
interface Clip {
  text: string;
  source?: { column: Column; cell: Cell };
}

// Two people or files can have one name, so a copy within Atrium keeps what the names stood for.
let lastCopy: { text: string; clips: Clip[][] } | undefined;

/** Writes cells as the tab-separated text that spreadsheets exchange. */
export function copy(rows: Row[], columns: Column[], zone: string): string {
  const clips = rows.map((row) =>
    columns.map((column) => {
      const cell = cellOf(row, column);
      return { text: toText(cell, column, zone), source: { column, cell } };
    }),
  );
  const texts = clips.map((line) => line.map(({ text }) => text));
  lastCopy = { text: Papa.unparse(texts, { delimiter: "\t", newline: "\n" }), clips };
  return lastCopy.text;
}

export function readClips(pasted: string): Clip[][] {
  const text = pasted.replaceAll("\r\n", "\n");
  if (text === lastCopy?.text) return lastCopy.clips;
  const body = text.replace(/\n$/, "");
  const { data, errors } = Papa.parse<string[]>(body, { delimiter: "\t", newline: "\n" });
  // Quotes that do not pair up were never a spreadsheet's: they are part of the text.
  const lines = errors.length > 0 ? body.split("\n").map((line) => line.split("\t")) : data;
  return lines.map((line) => line.map((text) => ({ text })));
}

function toCell({ text, source }: Clip, column: Column): Cell {
  const alike = source?.column.type === column.type && source.column.table === column.table;
  if (alike) return source.cell;
  return { value: fromText(text, column), label: isReference(column.type) ? text : undefined };
}

/** Lays clips over rows and columns. Lines past the last row become new rows. */
export function paste(clips: Clip[][], rows: Row[], columns: Column[]) {
  const edits: Edit[] = [];
  const add: NewRow[] = [];
  clips.forEach((line, index) => {
    const cells = columns.flatMap((column, position) => {
      const clip = line[position];
      return clip && isWritable(column) ? [{ column, ...toCell(clip, column) }] : [];
    });
    const row = rows[index];
    if (row) edits.push(...cells.map((cell) => ({ ...cell, row })));
    else if (cells.some(({ value }) => value !== null)) {
      add.push(Object.fromEntries(cells.map(({ column, value }) => [column.id, value])));
    }
  });
  return { edits, add };
}

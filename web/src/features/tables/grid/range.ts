/** A place in the grid. Column 0 holds the row numbers, and line -1 the headers. */
export interface Place {
  line: number;
  column: number;
}

/** A rectangle of cells, with its edges included. */
export interface Range {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

/** The cells between two corners. A corner on a row's number takes the whole row. */
export function rangeBetween(a: Place, b: Place, columns: number): Range {
  const left = Math.min(a.column, b.column);
  return {
    top: Math.min(a.line, b.line),
    bottom: Math.max(a.line, b.line),
    left: Math.max(left, 1),
    right: left === 0 ? columns : Math.min(Math.max(a.column, b.column), columns),
  };
}

export function covers(range: Range, { line, column }: Place): boolean {
  return range.top <= line && line <= range.bottom && range.left <= column && column <= range.right;
}

export const heightOf = (range: Range) => range.bottom - range.top + 1;
export const widthOf = (range: Range) => range.right - range.left + 1;
export const isSingle = (range: Range) => heightOf(range) === 1 && widthOf(range) === 1;
export const clamp = (value: number, least: number, most: number) =>
  Math.max(least, Math.min(value, most));

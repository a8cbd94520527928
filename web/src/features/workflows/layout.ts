export const box = { width: 204, height: 56 };
const gap = { across: 20, down: 36 };
/** The room that a line takes where it passes a row. */
const lane = 4;

interface Step {
  id: string;
  after: string[];
}

/** A step's place in its row, or that of a line which passes the row. */
interface Slot {
  id?: string;
  row: number;
  above: Slot[];
  x: number;
}

const widthOf = (slot: Slot) => (slot.id === undefined ? lane : box.width);
const topOf = (slot: Slot) => slot.row * (box.height + gap.down);
const pull = ({ above }: Slot) => above.reduce((sum, { x }) => sum + x, 0) / (above.length || 1);

/** Puts each step in the row below all that it needs. A need that is unknown or comes later is not drawn. */
export function layOut(steps: Step[]) {
  const rows: Slot[][] = [];
  const slots = new Map<string, Slot>();
  const ancestors = new Map<string, Set<string>>();
  const lines: { from: string; to: string; through: Slot[] }[] = [];
  function add(slot: Slot) {
    (rows[slot.row] ??= []).push(slot);
    return slot;
  }

  for (const { id, after } of steps) {
    if (slots.has(id)) continue;
    const implied = new Set(after.flatMap((need) => [...(ancestors.get(need) ?? [])]));
    const needs = after.flatMap((need) => (implied.has(need) ? [] : (slots.get(need) ?? [])));
    const slot = add({
      id,
      row: Math.max(-1, ...needs.map(({ row }) => row)) + 1,
      above: [],
      x: 0,
    });
    for (const need of needs) {
      const through = [need];
      let last = need;
      while (last.row + 1 < slot.row) {
        through.push((last = add({ row: last.row + 1, above: [last], x: 0 })));
      }
      slot.above.push(last);
      lines.push({ from: need.id ?? "", to: id, through: [...through, slot] });
    }
    slots.set(id, slot);
    ancestors.set(id, new Set([...implied, ...after]));
  }

  const span = (row: Slot[]) =>
    row.reduce((sum, slot) => sum + widthOf(slot) + gap.across, -gap.across);
  const width = Math.max(0, ...rows.map(span));
  for (const row of rows) {
    let left = (width - span(row)) / 2;
    for (const slot of row.sort((a, b) => pull(a) - pull(b))) {
      slot.x = left + widthOf(slot) / 2;
      left += widthOf(slot) + gap.across;
    }
  }
  return {
    width,
    height: Math.max(0, rows.length * (box.height + gap.down) - gap.down),
    places: new Map(
      [...slots].map(([id, slot]) => [id, { left: slot.x - box.width / 2, top: topOf(slot) }]),
    ),
    lines: lines.map(({ from, to, through }) => ({ from, to, path: pathThrough(through) })),
  };
}

function pathThrough(slots: Slot[]): string {
  return slots
    .map((slot, index) => {
      const [before, top] = [slots[index - 1], topOf(slot)];
      if (!before) return `M${slot.x} ${top + box.height}`;
      const middle = top - gap.down / 2;
      const curve = `C${before.x} ${middle} ${slot.x} ${middle} ${slot.x} ${top}`;
      return slot.id === undefined ? `${curve}v${box.height}` : curve;
    })
    .join("");
}

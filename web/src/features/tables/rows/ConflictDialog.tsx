import { useCommon } from "@/i18n/common";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Table } from "@/ui/Table";
import { CellValue } from "../cells/CellValue";
import { useTable } from "../context";
import { useMessages } from "../messages";
import { cellOf, titleColumn, type Cell, type Column } from "../model";
import { toText } from "../values";
import type { Clash, Verdict } from "../writer";

const mostListed = 50;

/** Shows both values of each cell that two people changed, and asks which should stay. */
export function ConflictDialog(props: { clashes: Clash[]; settle: (verdict: Verdict) => void }) {
  const { clashes, settle } = props;
  const t = useMessages();
  const { table } = useTable();
  const title = titleColumn(table);

  return (
    <Dialog
      title={t.conflict(clashes.length)}
      description={t.conflictHint}
      onClose={() => settle("cancel")}
    >
      <Table label={t.conflict(clashes.length)} columns={[t.cell, t.theirs, t.yours]}>
        {clashes.slice(0, mostListed).map(({ edit, theirs }) => (
          <tr key={theirs.id + edit.column.id}>
            <td>
              <div className="font-medium">{edit.column.name}</div>
              <div className="max-w-32 truncate text-xs text-muted">
                {toText(cellOf(theirs, title), title, table.timeZone)}
              </div>
            </td>
            <Side cell={cellOf(theirs, edit.column)} column={edit.column} />
            <Side cell={edit} column={edit.column} />
          </tr>
        ))}
      </Table>
      {clashes.length > mostListed && (
        <p className="text-muted">{t.andMore(clashes.length - mostListed)}</p>
      )}
      <div className="flex justify-end gap-2">
        <Button onClick={() => settle("theirs")}>{t.keepTheirs}</Button>
        <Button variant="primary" onClick={() => settle("mine")}>
          {t.useMine}
        </Button>
      </div>
    </Dialog>
  );
}

function Side({ cell, column }: { cell: Cell; column: Column }) {
  const common = useCommon();
  return (
    <td>
      {cell.value === null ? (
        <span className="text-muted">{common.empty}</span>
      ) : (
        <CellValue cell={cell} column={column} wrap />
      )}
    </td>
  );
}

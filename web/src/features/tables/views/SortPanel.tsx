import { Plus, X } from "lucide-react";
import { useCommon } from "@/i18n/common";
import { Button, IconButton } from "@/ui/Button";
import { Select } from "@/ui/Input";
import { useTable } from "../context";
import { useMessages } from "../messages";
import { columnOptions, type Sort } from "../model";

const mostSorts = 4;

export function SortPanel({
  sorts,
  onChange,
}: {
  sorts: Sort[];
  onChange: (sorts: Sort[]) => void;
}) {
  const t = useMessages();
  const common = useCommon();
  const { columns } = useTable().table;
  const unused = columns.find(({ id }) => !sorts.some(({ column }) => column === id));

  return (
    <>
      {sorts.map((sort, index) => (
        <div
          key={index}
          className="grid w-96 max-w-full grid-cols-[1fr_1fr_auto] items-center gap-2"
        >
          <Select
            aria-label={t.column}
            options={columnOptions(columns)}
            value={sort.column}
            onChange={({ target }) =>
              onChange(sorts.with(index, { ...sort, column: target.value }))
            }
          />
          <Select
            aria-label={t.order}
            options={{ asc: t.ascending, desc: t.descending }}
            value={sort.desc ? "desc" : "asc"}
            onChange={({ target }) =>
              onChange(sorts.with(index, { ...sort, desc: target.value === "desc" }))
            }
          />
          <IconButton
            icon={X}
            label={common.remove}
            onClick={() => onChange(sorts.toSpliced(index, 1))}
          />
        </div>
      ))}
      {unused && sorts.length < mostSorts && (
        <Button
          variant="ghost"
          icon={Plus}
          className="self-start px-2"
          onClick={() => onChange([...sorts, { column: unused.id }])}
        >
          {t.addSort}
        </Button>
      )}
    </>
  );
}

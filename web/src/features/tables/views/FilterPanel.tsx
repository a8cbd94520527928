import { Plus, X } from "lucide-react";
import { useCommon } from "@/i18n/common";
import { Button, IconButton } from "@/ui/Button";
import { Select } from "@/ui/Input";
import { ValueInput } from "../cells/ValueInput";
import { useTableShape } from "../context";
import { useMessages } from "../messages";
import {
  columnOptions,
  findColumn,
  holds,
  isDated,
  isNumeric,
  titleColumn,
  type Column,
  type Filter,
  type Value,
} from "../model";

// One is left for the grouping, which narrows the rows by a filter of its own.
const mostFilters = 19;

/** The server's operators, and "filled" for its "empty: false". */
type Test = Filter["op"] | "filled";

function testsFor(column: Column): [Test, ...Test[]] {
  if (isNumeric(column) || isDated(column)) {
    return ["eq", "ne", "gt", "gte", "lt", "lte", "empty", "filled"];
  }
  switch (holds(column)) {
    case "text":
      return ["contains", "eq", "ne", "empty", "filled"];
    case "multiselect":
      return ["contains", "empty", "filled"];
    case "boolean":
      return ["eq"];
    default:
      return ["eq", "ne", "empty", "filled"];
  }
}

const testOf = ({ op, value }: Filter): Test => (op === "empty" && value === false ? "filled" : op);

function filterOn(column: Column, test = testsFor(column)[0], value?: unknown): Filter {
  if (test === "empty" || test === "filled") {
    return { column: column.id, op: "empty", value: test === "empty" };
  }
  return { column: column.id, op: test, value: holds(column) === "boolean" ? true : value };
}

export function FilterPanel(props: { filters: Filter[]; onChange: (filters: Filter[]) => void }) {
  const { filters, onChange } = props;
  const t = useMessages();
  const table = useTableShape();
  return (
    <>
      {filters.map((filter, index) => (
        <Condition
          key={index}
          filter={filter}
          onChange={(next) => onChange(filters.with(index, next))}
          onRemove={() => onChange(filters.toSpliced(index, 1))}
        />
      ))}
      {filters.length < mostFilters && (
        <Button
          variant="ghost"
          icon={Plus}
          className="self-start px-2"
          onClick={() => onChange([...filters, filterOn(titleColumn(table))])}
        >
          {t.addFilter}
        </Button>
      )}
    </>
  );
}

function Condition(props: {
  filter: Filter;
  onChange: (filter: Filter) => void;
  onRemove: () => void;
}) {
  const { filter, onChange } = props;
  const t = useMessages();
  const common = useCommon();
  const table = useTableShape();
  const columnWith = (id: string) => findColumn(table, id) ?? titleColumn(table);
  const column = columnWith(filter.column);
  // A view that an agent saved may use a test that is not on offer here.
  const tests = [...testsFor(column), testOf(filter)];
  const hasValue = filter.op !== "empty";
  const picked = column.type === "multiselect" ? "select" : column.type;

  return (
    <div className="grid w-140 max-w-full grid-cols-[1fr_1fr_auto] items-center gap-2 sm:grid-cols-[1fr_1fr_1.2fr_auto]">
      <Select
        aria-label={t.column}
        options={columnOptions(table.columns)}
        value={column.id}
        onChange={({ target }) => onChange(filterOn(columnWith(target.value)))}
      />
      <Select
        aria-label={t.condition}
        options={Object.fromEntries(tests.map((test) => [test, t.tests[test]]))}
        value={testOf(filter)}
        onChange={({ target }) => {
          const kept = hasValue && filter.op !== "in" ? filter.value : undefined;
          onChange(filterOn(column, target.value as Test, kept));
        }}
      />
      <div className="min-w-0 max-sm:order-last max-sm:col-span-2">
        {hasValue && (
          <ValueInput
            key={column.id}
            label={t.value}
            column={{ ...column, type: filter.op === "in" ? "multiselect" : picked, fixed: true }}
            value={(filter.value ?? null) as Value}
            onChange={(value) => onChange({ ...filter, value: value ?? undefined })}
          />
        )}
      </div>
      <IconButton icon={X} label={common.remove} onClick={props.onRemove} />
    </div>
  );
}

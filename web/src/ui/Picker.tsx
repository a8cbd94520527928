import { Check, ChevronDown, X } from "lucide-react";
import { Popover } from "radix-ui";
import { useState, type ReactNode } from "react";
import { useCommon } from "@/i18n/common";
import { cn } from "./cn";
import { Command, CommandItem } from "./Command";
import { useFieldControl } from "./Field";
import { controlStyle } from "./Input";

export interface Option {
  value: string;
  label: string;
  hint?: string;
}

interface PickerProps {
  options: Option[];
  chosen: string[];
  onPick: (value: string) => void;
  /** Also offers whatever was typed, for lists that cannot be complete. */
  allowTyped?: boolean;
  /** The button that opens the list. */
  children: ReactNode;
}

/** Picks one thing by name from a searchable list. */
export function Picker({ children, onPick, ...list }: PickerProps) {
  const [open, setOpen] = useState(false);

  function pick(value: string) {
    onPick(value);
    setOpen(false);
  }

  // Modal, so that the list still scrolls when it opens from inside a dialog.
  return (
    <Popover.Root modal open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>{children}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={useCommon().choose}
          align="start"
          sideOffset={4}
          collisionPadding={12}
          className="floating w-88 max-w-[calc(100vw-1.5rem)]"
        >
          <OptionList {...list} onPick={pick} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function OptionList({ options, chosen, onPick, allowTyped }: Omit<PickerProps, "children">) {
  const common = useCommon();
  const [search, setSearch] = useState("");
  const typed = search.trim();
  const offerTyped = allowTyped && typed && !options.some(({ value }) => value === typed);

  return (
    <Command label={common.search} search={search} onSearch={setSearch}>
      {options.map(({ value, label, hint }) => (
        <CommandItem
          key={value}
          value={value}
          keywords={[label, hint ?? ""]}
          onSelect={() => onPick(value)}
        >
          <div className="min-w-0 flex-1">
            <div className="truncate">{label}</div>
            {hint && <div className="truncate text-xs text-muted">{hint}</div>}
          </div>
          {chosen.includes(value) && <Check />}
        </CommandItem>
      ))}
      {offerTyped && (
        <CommandItem
          key={typed}
          value={typed}
          keywords={[common.useTyped(typed)]}
          onSelect={() => onPick(typed)}
        >
          {common.useTyped(typed)}
        </CommandItem>
      )}
    </Command>
  );
}

interface ControlProps<Value> {
  options: Option[];
  value: Value;
  onChange: (value: Value) => void;
  placeholder?: string;
  allowTyped?: boolean;
}

export function labelOf(options: Option[], value: string): string {
  return options.find((option) => option.value === value)?.label ?? value;
}

/** A form control that holds one thing. */
export function SinglePicker({ options, value, onChange, ...props }: ControlProps<string>) {
  const common = useCommon();
  const control = useFieldControl();
  const label = labelOf(options, value);
  return (
    <Picker options={options} chosen={[value]} onPick={onChange} allowTyped={props.allowTyped}>
      <button
        type="button"
        {...control}
        className={cn(controlStyle, "flex items-center justify-between gap-2")}
      >
        <span className={cn("truncate", !label && "text-muted")}>
          {label || (props.placeholder ?? common.choose)}
        </span>
        <ChevronDown className="text-muted" />
      </button>
    </Picker>
  );
}

/** A form control that holds several things, in the order in which they were picked. */
export function MultiPicker({ options, value, onChange, ...props }: ControlProps<string[]>) {
  const common = useCommon();
  const control = useFieldControl();
  const toggle = (item: string) =>
    onChange(value.includes(item) ? value.filter((other) => other !== item) : [...value, item]);

  return (
    <div className={cn(controlStyle, "flex flex-wrap items-center gap-1 p-1")}>
      {value.map((item) => (
        <span key={item} className="flex max-w-full items-center rounded bg-hover pl-2">
          <span className="truncate">{labelOf(options, item)}</span>
          <button
            type="button"
            aria-label={common.removeNamed(labelOf(options, item))}
            className="p-1.5 text-muted hover:text-ink"
            onClick={() => toggle(item)}
          >
            <X className="size-3.5" />
          </button>
        </span>
      ))}
      <Picker options={options} chosen={value} onPick={toggle} allowTyped={props.allowTyped}>
        <button
          type="button"
          {...control}
          className="flex h-6.5 grow items-center gap-1 rounded px-1.5 text-left text-muted hover:text-ink"
        >
          {value.length === 0 ? (props.placeholder ?? common.choose) : common.add}
        </button>
      </Picker>
    </div>
  );
}

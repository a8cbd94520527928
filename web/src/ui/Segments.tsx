import { ToggleGroup } from "radix-ui";

/** A row of filters, of which one is on. `options` maps each value to its label. */
export function Segments<T extends string>(props: {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={props.label}
      value={props.value}
      onValueChange={(value) => {
        if (value) props.onChange(value as T);
      }}
      className="flex flex-wrap gap-1"
    >
      {Object.entries<string>(props.options).map(([value, label]) => (
        <ToggleGroup.Item
          key={value}
          value={value}
          className="h-7 rounded-md px-2.5 font-medium text-muted hover:text-ink data-[state=on]:bg-selected data-[state=on]:text-ink pointer-coarse:h-9"
        >
          {label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

import { ChevronDown, Search } from "lucide-react";
import type { ComponentProps } from "react";
import { cn } from "./cn";
import { useFieldControl } from "./Field";

// Phones zoom in on any control whose text is smaller than 16px.
export const controlStyle = cn(
  "min-h-9 w-full min-w-0 rounded-md border border-edge bg-raised px-2.5 -outline-offset-1",
  "disabled:opacity-60 pointer-coarse:min-h-10 pointer-coarse:text-base",
);

export function Input({ className, ...props }: ComponentProps<"input">) {
  return <input {...useFieldControl()} {...props} className={cn(controlStyle, className)} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  return (
    <textarea
      {...useFieldControl()}
      {...props}
      className={cn(controlStyle, "field-sizing-content max-h-96 min-h-24 py-2", className)}
    />
  );
}

/** One of a few fixed choices. `options` maps each value to its label. */
export function Select({
  options,
  ...props
}: ComponentProps<"select"> & { options: Record<string, string> }) {
  return (
    <div className="relative">
      <select
        {...useFieldControl()}
        {...props}
        className={cn(controlStyle, "appearance-none pr-8")}
      >
        {Object.entries(options).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute inset-y-0 right-2.5 my-auto text-muted" />
    </div>
  );
}

export function SearchInput({ label, ...props }: ComponentProps<"input"> & { label: string }) {
  return (
    <div className="relative">
      <Search className="pointer-events-none absolute inset-y-0 left-2.5 my-auto text-muted" />
      <Input type="search" aria-label={label} placeholder={label} className="pl-8.5" {...props} />
    </div>
  );
}

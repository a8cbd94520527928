import type { LucideIcon } from "lucide-react";
import { useEffect, useState } from "react";

// A list that is offered while typing. Unlike a menu, it never takes the focus.

export interface Choice {
  id: string;
  icon: LucideIcon;
  label: string;
  hint?: string;
  pick: () => void;
}

/** Lets the arrow keys and Enter in `field` work a list, and returns the index that they are on. */
export function useChoiceKeys(field: HTMLElement | null, choices: Choice[], typed: string): number {
  const [moved, setMoved] = useState({ typed, index: 0 });
  const active = moved.typed === typed ? Math.min(moved.index, choices.length - 1) : 0;

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.isComposing || choices.length === 0) return;
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) setMoved({ typed, index: (active + step + choices.length) % choices.length });
      else if (event.key === "Enter" || event.key === "Tab") choices[active]?.pick();
      else return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    field?.addEventListener("keydown", onKeyDown, true);
    return () => field?.removeEventListener("keydown", onKeyDown, true);
  });
  return active;
}

function reveal(option: HTMLElement | null) {
  option?.scrollIntoView({ block: "nearest" });
}

export function ChoiceList(props: { label: string; choices: Choice[]; active: number }) {
  return (
    <div
      role="listbox"
      aria-label={props.label}
      tabIndex={0}
      className="max-h-72 w-64 max-w-full overflow-y-auto"
      onMouseDown={(event) => event.preventDefault()}
    >
      {props.choices.map(({ id, icon: Icon, label, hint, pick }, index) => (
        <div
          key={id}
          ref={index === props.active ? reveal : undefined}
          role="option"
          aria-selected={index === props.active}
          className="menu-item hover:bg-hover aria-selected:bg-hover"
          onClick={pick}
        >
          <Icon className="text-muted" />
          <span className="flex-1 truncate">{label}</span>
          {hint && (
            <span aria-hidden className="text-xs text-muted">
              {hint}
            </span>
          )}
        </div>
      ))}
    </div>
  );
}

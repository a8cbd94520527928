export const modifierKey = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** A hint at a keyboard shortcut. Touch screens do without. */
export function Kbd({ children }: { children: string }) {
  return (
    <kbd
      aria-hidden
      className="rounded border px-1 font-sans text-[11px] text-muted pointer-coarse:hidden"
    >
      {children}
    </kbd>
  );
}

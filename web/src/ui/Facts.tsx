import type { ReactNode } from "react";

/** Labels with their values beside them, or beneath them when there is little room. */
export function Facts({ children }: { children: ReactNode }) {
  return <dl className="@container flex flex-col gap-2.5">{children}</dl>;
}

/** Renders nothing when it has no value, so callers can list every fact that might apply. */
export function Fact({ label, children }: { label: string; children: ReactNode }) {
  if (children == null || children === false || children === "") return null;
  return (
    <div className="grid grid-cols-1 gap-x-4 gap-y-0.5 @2xs:grid-cols-[5.5rem_minmax(0,1fr)] @md:grid-cols-[8.5rem_minmax(0,1fr)]">
      <dt className="wrap-anywhere text-muted">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </div>
  );
}

/** A strip of headline figures. */
export function Stats({ children }: { children: ReactNode }) {
  return <dl className="grid grid-cols-2 gap-4 card px-4 py-3 sm:grid-cols-4">{children}</dl>;
}

export function Stat(props: { label: string; note?: ReactNode; children: ReactNode }) {
  return (
    <div className="min-w-0">
      <dt className="text-xs text-muted">{props.label}</dt>
      <dd className="mt-0.5 font-medium wrap-anywhere tabular-nums">
        {props.children}
        {props.note && <span className="text-xs font-normal text-muted"> {props.note}</span>}
      </dd>
    </div>
  );
}

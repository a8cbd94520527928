import { createContext, use, useId, type ReactNode } from "react";

const ControlProps = createContext<{ id?: string; "aria-describedby"?: string }>({});

/** The props that tie a control to the label and hint of the Field around it. */
export function useFieldControl() {
  return use(ControlProps);
}

/** A label, one control and an optional hint. */
export function Field(props: { label: string; hint?: ReactNode; children: ReactNode }) {
  const id = useId();
  const hintId = props.hint ? `${id}-hint` : undefined;
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {props.label}
      </label>
      <ControlProps value={{ id, "aria-describedby": hintId }}>{props.children}</ControlProps>
      {props.hint && (
        <p id={hintId} className="text-xs text-muted">
          {props.hint}
        </p>
      )}
    </div>
  );
}

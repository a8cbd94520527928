import { useState } from "react";

type TextField<T> = { [K in keyof T]: T[K] extends string ? K : never }[keyof T];

/** The values of a form, with props that bind each one to its control. */
export function useFields<T extends object>(initial: T) {
  const [values, setValues] = useState(initial);

  function set<K extends keyof T>(name: K, value: T[K]) {
    setValues((old) => ({ ...old, [name]: value }));
  }

  return {
    values,
    set,
    /** Props for a native input, text area or select. */
    text: <K extends TextField<T>>(name: K) => ({
      value: values[name],
      onChange: (event: { target: { value: string } }) => set(name, event.target.value as T[K]),
    }),
    /** Props for a control that reports its value directly, such as a picker. */
    value: <K extends keyof T>(name: K) => ({
      value: values[name],
      onChange: (value: T[K]) => set(name, value),
    }),
  };
}

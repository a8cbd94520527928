import { useLanguage } from "./language";

/**
 * Declares one feature's text and returns the hook that reads it. English sets the shape, so a
 * missing or stray translation does not compile. Text with a variable in it is a function.
 */
export function defineMessages<T>(catalogue: { en: T; zh: NoInfer<T> }) {
  return function useMessages(): T {
    return catalogue[useLanguage()];
  };
}

/** "1 step", "2 steps". */
export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The label for a value from the server, or the value itself if this build does not know it. */
export function labelFor(labels: Record<string, string>, value: string): string {
  return labels[value] ?? value;
}

import type { Files } from "./FileFields";
import type { Skill } from "./scopes";

/** A field that may be prose or a structure, as text to edit. The server reads both back. */
function textOf(value: unknown): string {
  if (value === undefined || typeof value === "string") return value ?? "";
  const isLines = Array.isArray(value) && value.every((item) => typeof item === "string");
  return isLines ? value.join("\n") : JSON.stringify(value);
}

export function draftOf(skill?: Skill) {
  return {
    title: skill && skill.name !== skill.id ? skill.name : "",
    description: skill?.description ?? "",
    instructions: skill?.instructions ?? "",
    keywords: skill?.keywords ?? "",
    requiredCapabilities: skill?.requiredCapabilities ?? [],
    recommendedWorkflows: skill?.recommendedWorkflows ?? [],
    inputs: textOf(skill?.inputs),
    outputs: textOf(skill?.outputs),
    examples: textOf(skill?.examples),
    files: Object.fromEntries(skill?.files?.map((path) => [path, undefined]) ?? []) as Files,
  };
}

type Draft = ReturnType<typeof draftOf>;

/** Only what was changed, so that the rest of the SKILL.md stays as it was written. */
export function changesOf({ files, ...fields }: Draft, before: Draft) {
  const changed = Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name as keyof Draft]),
  );
  const written = Object.entries(files).filter(
    (file): file is [string, string] => file[1] !== undefined,
  );
  return {
    ...(Object.fromEntries(changed) as Partial<typeof fields>),
    files: Object.fromEntries(written),
    removeFiles: Object.keys(before.files).filter((path) => !(path in files)),
  };
}

/** An id made from a title. */
export function idOf(title: string): string {
  return (title.toLowerCase().match(/[\p{L}\p{Nd}]+/gu) ?? []).join("-").slice(0, 64);
}

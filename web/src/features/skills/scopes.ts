import type { Output } from "@/api/actions";
import { useAll } from "@/api/hooks";
import type { Option } from "@/ui/Picker";
import { useMessages } from "./messages";

export type Skill = Output<"skill.get">;

/** Gives a function that names a scope. */
export function useScopeName() {
  const t = useMessages();
  return (scope: Skill["scope"]) => scope.name ?? t.scopes[scope.kind];
}

export function useSpaceOptions(): Option[] {
  const t = useMessages();
  const spaces = useAll("resource.list", { kinds: ["space"] }).data ?? [];
  return spaces.map(({ id, title }) => ({ value: id, label: title, hint: t.scopes.space }));
}

/** The scopes that are no space, and then the spaces. */
export function useScopeOptions(...kinds: ("organization" | "user")[]): Option[] {
  const t = useMessages();
  const spaces = useSpaceOptions();
  return [...kinds.map((kind) => ({ value: kind, label: t.scopes[kind] })), ...spaces];
}

import { useAll } from "@/api/hooks";
import type { Option } from "@/ui/Picker";

/** The agents that this person can put to work, for a picker. */
export function useAgentOptions(): Option[] {
  const agents = useAll("agent.list", {}).data ?? [];
  return agents
    .filter(({ active }) => active)
    .map(({ id, name, description }) => ({ value: id, label: name, hint: description }));
}

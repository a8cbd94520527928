import type { Agent } from "@/api/types";

/** The settings that the agent form edits: an existing agent's, or a blank one's. */
export function draftOf(agent?: Agent) {
  return {
    name: agent?.name ?? "",
    description: agent?.description ?? "",
    instructions: agent?.instructions ?? "",
    allowedCapabilities: agent?.allowedCapabilities ?? [],
    deniedCapabilities: agent?.deniedCapabilities ?? [],
    allowedSkills: agent?.allowedSkills ?? [],
    mcpTools: agent?.mcpTools ?? [],
    policy: agent?.policy ?? {},
    modelPolicy: agent?.modelPolicy ?? {},
    budget: agent?.budget ?? {},
    requests: agent?.requests ?? { from: ["everyone"], review: false },
  };
}

export type Draft = ReturnType<typeof draftOf>;

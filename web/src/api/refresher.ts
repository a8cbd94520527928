import type { Query, QueryClient } from "@tanstack/react-query";

/**
 * The reads that each family of events can change. "goal" stands for every "goal.*" event on the
 * left, and every "goal.*" action on the right. Any other event refreshes everything, which is
 * what changes to access, people and groups need.
 */
const affected: Record<string, string[] | undefined> = {
  goal: ["goal", "run", "agent", "audit"],
  step: ["run", "execution"],
  task: ["task"],
  approval: ["approval", "disclosure", "goal", "run"],
  page: ["page", "resource"],
  agent: ["agent", "principal"],
  model: ["model"],
};

const burstMilliseconds = 80;

const familyOf = (name: string) => name.split(".", 1)[0] ?? name;

function touches(eventFamily: string, query: Query): boolean {
  if (query.isStatic()) return false;
  return affected[eventFamily]?.includes(familyOf(String(query.queryKey[0]))) ?? true;
}

/** Returns a function that takes event types and refetches what they touch, once per burst. */
export function createRefresher(client: QueryClient) {
  const events = new Set<string>();
  let draining = false;

  async function drain() {
    draining = true;
    while (events.size > 0) {
      await new Promise((resolve) => setTimeout(resolve, burstMilliseconds));
      const families = [...events];
      events.clear();
      const predicate = (query: Query) => families.some((family) => touches(family, query));

      // A request already on its way may have been answered before the event, so start it again.
      await client.cancelQueries({ predicate });
      // Waiting for the answers keeps a fast stream from cancelling them for ever.
      await client.invalidateQueries({ predicate });
    }
    draining = false;
  }

  return (eventType: string) => {
    events.add(familyOf(eventType));
    if (!draining) void drain();
  };
}

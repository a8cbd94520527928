import { useNavigate } from "@tanstack/react-router";
import { useAction } from "@/api/hooks";

/** Creates a goal and opens its trace. */
export function useStartGoal() {
  const navigate = useNavigate();
  return useAction("goal.create", ({ id }) => navigate({ to: "/goals/$id", params: { id } }));
}

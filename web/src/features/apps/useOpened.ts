import { useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { call, type Input } from "@/api/actions";

/** Opens an app once for each component that asks. A refresh would wipe what is typed in it. */
export function useOpened(input: Input<"app.open">) {
  return useQuery({
    queryKey: ["app.open", input, useId()],
    queryFn: ({ signal }) => call("app.open", input, signal),
    staleTime: "static",
    gcTime: 0,
  });
}

import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { authState } from "./auth";
import { hasCode } from "./http";

/** A 401 may mean that the sign-in has lapsed. If it has, the app shows the sign-in form. */
function recheckSignIn(error: Error) {
  if (hasCode(error, "unauthenticated")) {
    void queryClient.invalidateQueries({ queryKey: authState.queryKey });
  }
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: recheckSignIn }),
  mutationCache: new MutationCache({ onError: recheckSignIn }),
  defaultOptions: {
    queries: {
      // The server may well be on this computer, so the browser's idea of "offline" is no guide.
      networkMode: "always",
      // Live events say when something has changed. This only bounds what they might miss.
      staleTime: 30_000,
      retry: (failures, error) => hasCode(error, "offline") && failures < 2,
    },
    mutations: { networkMode: "always" },
  },
});

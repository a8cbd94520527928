import { queryOptions } from "@tanstack/react-query";
import { request } from "./http";

// Signing in comes before there is a caller, so these are plain routes and not actions.

export interface LinkInfo {
  kind: "setup" | "invite";
  email?: string;
  name?: string;
}

export const authState = queryOptions({
  queryKey: ["auth.state"],
  queryFn: () => request<{ setUp: boolean; signedIn: boolean }>("/api/auth/state"),
});

export const auth = {
  link: (token: string) => request<LinkInfo>("/api/auth/link", { token }),
  join: (input: { token: string; name: string; email?: string; password: string }) =>
    request("/api/auth/join", input),
  login: (input: { email: string; password: string }) => request("/api/auth/login", input),
  logout: () => request("/api/auth/logout", {}),
};

import { queryOptions } from "@tanstack/react-query";
import { request, type Body, type Reply } from "./http";
import type { paths } from "./schema";

// Signing in comes before there is a caller, so these are plain routes and not actions.

type Door<Name extends "link" | "join" | "login"> = paths[`/api/auth/${Name}`]["post"];
type AuthState = Reply<paths["/api/auth/state"]["get"]>;

export type LinkInfo = Reply<Door<"link">>;

export const authState = queryOptions({
  queryKey: ["auth.state"],
  queryFn: () => request<AuthState>("/api/auth/state"),
});

export const auth = {
  link: (token: string) => request<LinkInfo>("/api/auth/link", { token }),
  join: (input: Body<Door<"join">>) => request("/api/auth/join", input),
  login: (input: Body<Door<"login">>) => request("/api/auth/login", input),
  logout: () => request("/api/auth/logout", {}),
};

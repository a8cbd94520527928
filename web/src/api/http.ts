import { isRecord, parseExact } from "@/lib/json";

type Json<Part> = Part extends { content: { "application/json": infer T } } ? T : never;

/** What an operation in the generated types takes, and what it answers. */
export type Body<Operation extends { requestBody?: unknown }> = Json<Operation["requestBody"]>;
export type Reply<Operation extends { responses: { 200: unknown } }> = Json<
  Operation["responses"][200]
>;

/** A refusal by the server, with its code; or the code "offline" when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

/** Sends a body by POST, or GETs when there is none. Every failure is thrown as an ApiError. */
export async function request<T>(path: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response: Response;
  let reply: unknown;
  try {
    response = await fetch(path, { signal, ...(body !== undefined && post) });
    reply = parseExact((await response.text()) || "{}");
  } catch (cause) {
    if (signal?.aborted) throw cause;
    // A reply that is not JSON comes from a proxy that could not reach the server either.
    throw new ApiError("offline", String(cause));
  }

  if (response.ok) return reply as T;
  if (isRecord(reply) && isRecord(reply.error)) {
    throw new ApiError(String(reply.error.code), String(reply.error.message));
  }
  throw new ApiError("offline", `HTTP ${response.status}`);
}

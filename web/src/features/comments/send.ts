import { call, type Input } from "@/api/actions";
import type { Agent } from "@/api/types";

/** Adds a comment. With `reviewers`, it goes to each as a request instead of a direct question. */
export async function sendComment(comment: Input<"comment.create">, reviewers: Agent[] = []) {
  const { resource, text, quote } = comment;
  const message = quote ? `${quote.replace(/^/gm, "> ")}\n\n${text}` : text;
  // The requests go first: one that is refused must not leave a comment that seems to be waiting.
  for (const { id } of reviewers) {
    await call("a2a.send", { agent: id, message, share: [{ resource, role: "commenter" }] });
  }
  await call("comment.create", { ...comment, askAgents: reviewers.length === 0 });
}

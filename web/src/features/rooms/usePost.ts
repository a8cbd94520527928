import { useQueryClient } from "@tanstack/react-query";
import { callOnce, type Input } from "@/api/actions";

/** `crypto.randomUUID` is missing on a server that is reached without TLS. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Posts a message, once for each key, and shows it without waiting for its event. */
export function usePost() {
  const client = useQueryClient();
  return async (input: Input<"room.post">, key = newKey()) => {
    const message = await callOnce("room.post", input, key);
    void client.invalidateQueries({ queryKey: ["room.history", { room: input.room }] });
    void client.invalidateQueries({ queryKey: ["turn.list", { place: input.room }] });
    return message;
  };
}

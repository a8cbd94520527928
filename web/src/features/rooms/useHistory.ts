import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { call } from "@/api/actions";

/** A thread's messages, or else the main line's, oldest first. Each further page is older. */
export function useHistory(room: string, thread?: string) {
  const input = thread ? { room, thread } : { room, top: true };
  return useInfiniteQuery({
    queryKey: ["room.history", input, "backwards"],
    queryFn: ({ pageParam, signal }) =>
      call("room.history", { ...input, limit: 50, cursor: pageParam }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next || undefined,
    select: ({ pages }) => pages.toReversed().flatMap((page) => page.items),
  });
}

export type History = ReturnType<typeof useHistory>;

/** Reads further back for as long as that is wanted. */
export function useOlder(history: History, wanted: boolean) {
  const { hasNextPage, isFetching, isError, fetchNextPage } = history;
  useEffect(() => {
    if (wanted && hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [wanted, hasNextPage, isFetching, isError, fetchNextPage]);
}

/** Marks a thread or the main line as read, each time that another message has been `seen`. */
export function useMarkRead(room: string, thread: string | undefined, seen: string | undefined) {
  useEffect(() => {
    if (!seen) return;
    function mark() {
      if (document.hidden) return;
      document.removeEventListener("visibilitychange", mark);
      // If this fails the messages stay unread, which needs no telling.
      call("room.read", { room, thread }).catch(() => undefined);
    }
    document.addEventListener("visibilitychange", mark);
    mark();
    return () => document.removeEventListener("visibilitychange", mark);
  }, [room, thread, seen]);
}

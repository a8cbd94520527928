import { useEffect, useRef } from "react";
import { call } from "@/api/actions";
import type { Request } from "./RequestStatus";

/** Marks the inbox's notice of how a request ended as read, once the element is in view. */
export function useSeen({ id, unread }: Request) {
  const element = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!unread || !element.current) return;
    // A browser reports no intersections while its tab is hidden.
    const observer = new IntersectionObserver((changes) => {
      if (!changes.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      // If this fails the notice stays unread, which needs no telling.
      call("inbox.read", { subject: id }).catch(() => undefined);
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [id, unread]);
  return element;
}

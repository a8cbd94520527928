import type { LinkOptions } from "@tanstack/react-router";
import type { Goal } from "@/api/types";
import { roomLink } from "@/features/rooms/model";
import { presentResource } from "@/features/workspace/kinds";

/** Leads to the message or comment that set a goal going, if one did. */
export function originOf({ place, remark }: Goal): LinkOptions | undefined {
  if (!place) return undefined;
  const { link } = presentResource(place);
  return link.to === "/rooms/$id"
    ? roomLink(place, { message: remark })
    : { ...link, hash: remark };
}

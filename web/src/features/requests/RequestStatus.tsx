import type { Output } from "@/api/actions";
import { StatusBadge } from "@/ui/Status";
import { useMessages } from "./messages";

export type Request = Output<"a2a.get">;

/** The state of a goal that each state of a request looks like. */
const looks = {
  working: "running",
  asking: "waiting",
  answered: "completed",
  failed: "failed",
  cancelled: "cancelled",
};

export const isOpen = ({ status }: Request) => status === "working" || status === "asking";

export function RequestStatus({ request: { status } }: { request: Request }) {
  return <StatusBadge status={looks[status]} label={useMessages().statuses[status]} />;
}

import { Badge } from "@/ui/Badge";
import { useMessages } from "./messages";
import type { Server } from "./ServerDialog";

const tones = { ready: "success", down: "danger", signed_out: "warning", off: "neutral" } as const;

export function ServerStatus({ server }: { server: Server }) {
  const status = server.enabled ? server.status : "off";
  return <Badge tone={tones[status]}>{useMessages().statuses[status]}</Badge>;
}

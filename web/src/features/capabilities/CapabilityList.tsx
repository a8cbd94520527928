import type { Item } from "@/api/actions";
import { Badge } from "@/ui/Badge";
import { List, Row } from "@/ui/List";
import { useMessages } from "./messages";

const effectTones = { read: "neutral", write: "accent", external: "warning" } as const;

export function EffectBadge({ effect }: { effect: keyof typeof effectTones }) {
  return <Badge tone={effectTones[effect]}>{useMessages().effects[effect]}</Badge>;
}

/** Actions and skills, each linked to its own screen. */
export function CapabilityList({ items }: { items: Item<"capability.list">[] }) {
  const t = useMessages();
  return (
    <List>
      {items.map(({ id, type, name, description, effect, unavailable }) => (
        <Row
          key={id}
          link={{ to: type === "skill" ? "/skills/$id" : "/capabilities/$id", params: { id } }}
          title={
            <>
              {name} <span className="ml-1 font-mono text-xs font-normal text-muted">{id}</span>
            </>
          }
          detail={description}
        >
          {unavailable && <Badge tone="warning">{t.unavailable}</Badge>}
          {effect && <EffectBadge effect={effect} />}
        </Row>
      ))}
    </List>
  );
}

import { Share2 } from "lucide-react";
import { useAction, useAll } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { toastOnError } from "@/ui/toast";
import { useMessages } from "./messages";

export function Disclosures() {
  const t = useMessages();
  const common = useCommon();
  const disclosures = useAll("disclosure.list", {});
  const revoke = useAction("disclosure.revoke");

  return (
    <Section title={t.disclosures} description={t.disclosuresHint}>
      <Loaded
        query={disclosures}
        empty={<Empty icon={Share2} title={t.noDisclosures} hint={t.noDisclosuresHint} />}
      >
        {(items) => (
          <List>
            {items.map(({ id, source, destination, createdAt }) => (
              <Row
                key={id}
                title={source.name || t.unreadable}
                detail={`→ ${destination.name || t.unreadable}`}
              >
                <Time at={createdAt} />
                <Button
                  variant="ghost"
                  disabled={revoke.isPending}
                  onClick={() => revoke.mutate({ id }, toastOnError)}
                >
                  {common.revoke}
                </Button>
              </Row>
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}

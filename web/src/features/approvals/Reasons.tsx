import type { Approval } from "@/api/types";
import { useFormat } from "@/i18n/format";
import { useMessages } from "./messages";

type Reason = Approval["reasons"][number];

/** Why a call waits, in the reader's language. */
export function Reasons({ reasons, asker }: { reasons: Reason[]; asker: string }) {
  const t = useMessages();
  const plain = { ...t.reasons, review: t.reviewWhy(asker) };
  return reasons.map((reason, index) => (
    <p key={index}>
      {reason.kind === "disclosure" ? <Disclosure reason={reason} /> : plain[reason.kind]}
    </p>
  ));
}

function Disclosure({ reason }: { reason: Reason }) {
  const t = useMessages();
  const format = useFormat();
  const { sources, destination, readers } = reason;
  if (!sources || !destination) return reason.text;
  return (
    <>
      {t.disclosure(format.names(sources), destination.name)}{" "}
      {!!readers?.length && t.readers(format.names(readers))} {t.standing}
    </>
  );
}

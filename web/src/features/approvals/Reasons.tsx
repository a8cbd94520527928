import type { Approval } from "@/api/types";
import { useFormat } from "@/i18n/format";
import { useMessages } from "./messages";

type Reason = Approval["reasons"][number];

/** Why a call waits, in the reader's language. */
export function Reasons({ reasons }: { reasons: Reason[] }) {
  const t = useMessages();
  return reasons.map((reason, index) => (
    <p key={index}>
      {reason.kind === "disclosure" ? <Disclosure reason={reason} /> : t.reasons[reason.kind]}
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

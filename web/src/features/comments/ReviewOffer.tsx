import { useRead } from "@/api/hooks";
import type { Agent } from "@/api/types";
import { useFormat } from "@/i18n/format";
import { useMessages } from "./messages";

/** Says how the two ways of calling on a specialist differ, before one is chosen. */
export function ReviewOffer(props: { resource: string; specialists: Agent[] }) {
  const t = useMessages();
  const names = useFormat().names(props.specialists);
  const title = useRead("resource.get", { id: props.resource }).data?.title ?? "";
  return (
    <dl className="rounded-md bg-accent-soft px-3 py-2.5 text-[13px] wrap-anywhere">
      <dt className="font-medium">{t.review}</dt>
      <dd>{t.reviewHint(names, title)}</dd>
      <dt className="mt-2 font-medium">{t.ask}</dt>
      <dd>{t.askHint(names)}</dd>
    </dl>
  );
}

import { useFormat } from "@/i18n/format";
import { useNow } from "@/lib/useNow";

/** How long ago something happened, with the exact time on hover. */
export function Time({ at }: { at: string }) {
  const format = useFormat();
  const now = useNow(30_000);
  return (
    <time dateTime={at} title={format.dateTime(at)} className="whitespace-nowrap">
      {format.ago(at, now)}
    </time>
  );
}

/** How long something took. It counts up until there is an end. */
export function Duration({ from, to }: { from: string; to?: string }) {
  const format = useFormat();
  return to ? format.duration(Date.parse(to) - Date.parse(from)) : <Stopwatch from={from} />;
}

function Stopwatch({ from }: { from: string }) {
  const seconds = Math.floor((useNow(1000) - Date.parse(from)) / 1000);
  return useFormat().duration(Math.max(1, seconds) * 1000);
}

import { CircleAlert, CircleCheck } from "lucide-react";
import type { Ref } from "react";
import type { Output } from "@/api/actions";
import { cn } from "@/ui/cn";
import { useMessages } from "./messages";

type Problem = Output<"workflow.check">["problems"][number];

/** Plain text beside its line numbers, of which those with a problem are marked. */
export function SourceBox(props: {
  ref: Ref<HTMLTextAreaElement>;
  text: string;
  problems: Problem[];
  onChange: (text: string) => void;
}) {
  const { ref, text, problems, onChange } = props;
  const t = useMessages();
  const lines = text.split("\n");
  const marked = new Set(problems.map(({ line }) => line));
  return (
    <div className="flex overflow-hidden rounded-lg border border-edge bg-raised font-mono text-xs/5 pointer-coarse:text-base/6">
      <div aria-hidden className="border-r bg-panel py-2 text-right text-muted select-none">
        {lines.map((_, index) => (
          <div
            key={index}
            className={cn("px-2", marked.has(index + 1) && "bg-danger-soft text-danger")}
          >
            {index + 1}
          </div>
        ))}
      </div>
      <textarea
        ref={ref}
        aria-label={t.definition}
        aria-invalid={problems.length > 0}
        value={text}
        rows={lines.length + 2}
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        className="min-w-0 flex-1 resize-none overflow-y-hidden rounded-r-lg px-3 py-2 -outline-offset-1"
        onChange={({ target }) => onChange(target.value)}
      />
    </div>
  );
}

export function Problems(props: {
  problems: Problem[];
  checking: boolean;
  onGo: (line: number) => void;
}) {
  const t = useMessages();
  const { problems, checking } = props;
  const sound = problems.length === 0;
  const verdict = sound ? t.sound : t.problems(problems.length);
  return (
    <div role="status" className="sticky bottom-0 flex flex-col gap-1.5 bg-canvas py-2">
      <p
        className={cn(
          "flex items-center gap-1.5 font-medium",
          sound ? "text-success" : "text-danger",
        )}
      >
        {sound ? <CircleCheck /> : <CircleAlert />}
        {checking && sound ? t.checking : verdict}
      </p>
      {problems.map(({ line, step, message }, index) => (
        <p key={index} className="text-[13px] wrap-anywhere">
          {line && (
            <button type="button" className="mr-2 link" onClick={() => props.onGo(line)}>
              {t.line(line)}
            </button>
          )}
          {step && <span className="font-medium">{step}: </span>}
          {message}
        </p>
      ))}
    </div>
  );
}

import { ArrowUp, Bot, ChevronDown } from "lucide-react";
import { useRef, useState, type KeyboardEvent } from "react";
import { useMe } from "@/api/me";
import { useAgentOptions } from "@/features/agents/useAgentOptions";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Picker } from "@/ui/Picker";
import { useMessages } from "./messages";
import { useStartGoal } from "./useStartGoal";

const isTouchScreen = matchMedia("(pointer: coarse)").matches;

/** Where a goal is written. Given an agent, it is that agent's box and offers no other. */
export function GoalBox({ agent: fixedAgent }: { agent?: string }) {
  const t = useMessages();
  const me = useMe();
  const start = useStartGoal();
  const input = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState("");
  const [agent, setAgent] = useState(fixedAgent ?? me.assistant);
  const description = text.trim();

  function submit() {
    if (description && !start.isPending) start.mutate({ description, agent });
  }

  function submitOnEnter(event: KeyboardEvent) {
    // Enter also confirms a word in a Chinese input method, and is a phone's only line break.
    const typing = event.nativeEvent.isComposing || isTouchScreen;
    if (event.key !== "Enter" || event.shiftKey || typing) return;
    event.preventDefault();
    submit();
  }

  function fillIn(example: string) {
    setText(example);
    input.current?.focus();
  }

  if (me.role === "guest") return <Notice tone="neutral" title={t.guest} />;
  return (
    <Form onSubmit={submit} className="gap-3">
      <div className="card rounded-xl border-edge has-[textarea:focus]:border-accent">
        <textarea
          ref={input}
          aria-label={t.goal}
          placeholder={t.placeholder}
          autoFocus={!fixedAgent && !isTouchScreen}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={submitOnEnter}
          className="block field-sizing-content max-h-80 min-h-20 w-full resize-none px-4 pt-3.5 text-base outline-none md:text-[15px]"
        />
        <div className="flex items-center gap-2 p-2">
          {!fixedAgent && <AgentPicker value={agent} onChange={setAgent} />}
          <Button
            type="submit"
            variant="primary"
            icon={ArrowUp}
            className="ml-auto"
            busy={start.isPending}
            disabled={!description}
          >
            {t.start}
          </Button>
        </div>
      </div>
      <ErrorNotice error={start.error} />
      {!fixedAgent && <Examples onPick={fillIn} />}
    </Form>
  );
}

function AgentPicker({ value, onChange }: { value: string; onChange: (id: string) => void }) {
  const t = useMessages();
  const options = useAgentOptions();
  const name = options.find((option) => option.value === value)?.label ?? "…";
  return (
    <Picker options={options} chosen={[value]} onPick={onChange}>
      <Button variant="ghost" icon={Bot} aria-label={t.agent(name)} className="min-w-0 shrink px-2">
        <span className="truncate">{name}</span>
        <ChevronDown className="size-3.5" />
      </Button>
    </Picker>
  );
}

function Examples({ onPick }: { onPick: (text: string) => void }) {
  const t = useMessages();
  return (
    <div className="flex flex-wrap gap-2">
      {t.examples.map(({ label, text }) => (
        <button
          key={label}
          type="button"
          className="rounded-full border px-3 py-1 text-[13px] text-muted hover:bg-hover hover:text-ink"
          onClick={() => onPick(text)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

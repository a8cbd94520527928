import { useState } from "react";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { Input } from "@/ui/Input";
import { ErrorNotice } from "@/ui/Notice";
import { useMessages } from "./messages";

/** Answers an agent's question, by one of its options or in the person's own words. */
export function AnswerForm(props: {
  options?: string[];
  change: { isPending: boolean; error: Error | null };
  onAnswer: (answer: string) => void;
}) {
  const { options, change, onAnswer } = props;
  const t = useMessages();
  const [text, setText] = useState("");
  return (
    <>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {options?.map((option) => (
          <Button
            key={option}
            disabled={change.isPending}
            className="h-auto! min-h-8 shrink py-1.5 text-left whitespace-normal"
            onClick={() => onAnswer(option)}
          >
            {option}
          </Button>
        ))}
      </div>
      <Form className="flex-row items-center gap-2" onSubmit={() => onAnswer(text)}>
        <Input
          required
          aria-label={t.yourAnswer}
          placeholder={t.yourAnswer}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Button type="submit" variant="primary" className="h-9" busy={change.isPending}>
          {t.send}
        </Button>
      </Form>
      <ErrorNotice error={change.error} />
    </>
  );
}

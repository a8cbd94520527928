import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import { useAction } from "@/api/hooks";
import type { Goal } from "@/api/types";
import { Button } from "@/ui/Button";
import { Card } from "@/ui/Card";
import { Form } from "@/ui/Form";
import { Input } from "@/ui/Input";
import { ErrorNotice } from "@/ui/Notice";
import { useMessages } from "./messages";

/** The agent's question, answered by one of its options or in the person's own words. */
export function QuestionCard(props: { goal: Goal; question: NonNullable<Goal["question"]> }) {
  const { goal, question } = props;
  const t = useMessages();
  const reply = useAction("goal.answer");
  const [text, setText] = useState("");
  const send = (answer: string) => reply.mutate({ id: goal.id, step: question.step, answer });

  return (
    <Card urgent icon={MessageCircleQuestion} title={t.question(goal.agent.name)}>
      <p className="wrap-anywhere whitespace-pre-wrap">{question.text}</p>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {question.options.map((option) => (
          <Button
            key={option}
            disabled={reply.isPending}
            className="h-auto! min-h-8 shrink py-1.5 text-left whitespace-normal"
            onClick={() => send(option)}
          >
            {option}
          </Button>
        ))}
      </div>
      <Form className="flex-row items-center gap-2" onSubmit={() => send(text)}>
        <Input
          required
          aria-label={t.yourAnswer}
          placeholder={t.yourAnswer}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Button type="submit" variant="primary" className="h-9" busy={reply.isPending}>
          {t.send}
        </Button>
      </Form>
      <ErrorNotice error={reply.error} />
    </Card>
  );
}

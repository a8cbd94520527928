import { MessageCircleQuestion } from "lucide-react";
import { useAction } from "@/api/hooks";
import type { Goal } from "@/api/types";
import { Card } from "@/ui/Card";
import { AnswerForm } from "./AnswerForm";
import { useMessages } from "./messages";

/** The question that a goal is waiting on. */
export function QuestionCard(props: {
  goal: Pick<Goal, "id" | "agent">;
  question: NonNullable<Goal["question"]>;
}) {
  const { goal, question } = props;
  const t = useMessages();
  const reply = useAction("goal.answer");
  return (
    <Card urgent icon={MessageCircleQuestion} title={t.question(goal.agent.name)}>
      <p className="wrap-anywhere whitespace-pre-wrap">{question.text}</p>
      <AnswerForm
        options={question.options}
        change={reply}
        onAnswer={(answer) => reply.mutate({ id: goal.id, step: question.step, answer })}
      />
    </Card>
  );
}

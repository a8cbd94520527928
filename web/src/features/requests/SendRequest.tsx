import { useNavigate } from "@tanstack/react-router";
import { Send } from "lucide-react";
import { useAction } from "@/api/hooks";
import type { Agent } from "@/api/types";
import { useFields } from "@/lib/useFields";
import { Button } from "@/ui/Button";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Textarea } from "@/ui/Input";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";

/** Asks a specialist for advice, sharing nothing but the message. */
export function SendRequest({ agent }: { agent: Agent }) {
  const t = useMessages();
  const dialog = useDialog();
  const show = () => dialog.show(<RequestDialog agent={agent} onClose={dialog.close} />);
  return (
    <>
      <Button icon={Send} onClick={show}>
        {t.send}
      </Button>
      {dialog.element}
    </>
  );
}

function RequestDialog({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  const t = useMessages();
  const navigate = useNavigate();
  const form = useFields({ message: "" });
  const send = useAction("a2a.send", ({ id }) => navigate({ to: "/requests/$id", params: { id } }));
  return (
    <FormDialog
      title={t.requestTo(agent.name)}
      description={t.sendHint(agent.name)}
      submit={t.send}
      change={send}
      onSubmit={() => send.mutate({ agent: agent.id, ...form.values })}
      onClose={onClose}
    >
      <Field label={t.message}>
        <Textarea className="min-h-24!" required maxLength={20_000} {...form.text("message")} />
      </Field>
    </FormDialog>
  );
}

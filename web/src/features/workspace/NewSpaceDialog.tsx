import { useNavigate } from "@tanstack/react-router";
import { useAction } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Input } from "@/ui/Input";
import { useMessages } from "./messages";

export function NewSpaceDialog({ onClose }: { onClose: () => void }) {
  const t = useMessages();
  const common = useCommon();
  const navigate = useNavigate();
  const form = useFields({ name: "" });
  const create = useAction("space.create", ({ id }) => {
    onClose();
    return navigate({ to: "/spaces/$id", params: { id } });
  });

  return (
    <FormDialog
      title={t.newSpace}
      description={t.newSpaceHint}
      submit={common.create}
      change={create}
      onSubmit={() => create.mutate(form.values)}
      onClose={onClose}
    >
      <Field label={common.name}>
        <Input required {...form.text("name")} />
      </Field>
    </FormDialog>
  );
}

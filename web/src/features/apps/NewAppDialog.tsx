import { useNavigate } from "@tanstack/react-router";
import { useAction } from "@/api/hooks";
import { useMe } from "@/api/me";
import { resourceFormats } from "@/features/forms/schema";
import { ResourcePicker } from "@/features/forms/SchemaInput";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Input, Select } from "@/ui/Input";
import { useMessages } from "./messages";
import { blankForm, calculator } from "./starters";

/** Makes a small app that works, and opens it in the editor. */
export function NewAppDialog(props: { parent?: string; onClose: () => void }) {
  const t = useMessages();
  const common = useCommon();
  const navigate = useNavigate();
  const { space } = useMe();
  const starters = { form: { form: blankForm(t.firstField) }, calculator, blank: {} };
  const form = useFields<{ name: string; parent: string; starter: keyof typeof starters }>({
    name: "",
    parent: props.parent ?? space,
    starter: "form",
  });
  const { name, parent, starter } = form.values;
  const create = useAction("app.create", ({ id }) => {
    props.onClose();
    return navigate({ to: "/apps/$id/edit", params: { id } });
  });
  return (
    <FormDialog
      title={t.new}
      submit={common.create}
      disabled={!parent}
      change={create}
      onSubmit={() => create.mutate({ parent, name, ...starters[starter] })}
      onClose={props.onClose}
    >
      <Field label={common.name}>
        <Input required maxLength={200} {...form.text("name")} />
      </Field>
      <Field label={t.startWith}>
        <Select options={t.starters} {...form.text("starter")} />
      </Field>
      {!props.parent && (
        <Field label={t.place}>
          <ResourcePicker kinds={resourceFormats.place} {...form.value("parent")} />
        </Field>
      )}
    </FormDialog>
  );
}

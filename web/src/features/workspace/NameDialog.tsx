import { useNavigate } from "@tanstack/react-router";
import { call } from "@/api/actions";
import { useChange } from "@/api/hooks";
import type { OpenResource } from "@/api/types";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Input } from "@/ui/Input";
import { presentResource } from "./kinds";
import { useMessages } from "./messages";

/** Asks for one name. If `onName` makes something new, that is opened. */
function NameDialog(props: {
  title: string;
  description?: string;
  name?: string;
  onName: (name: string) => Promise<{ id: string } | undefined>;
  onClose: () => void;
}) {
  const common = useCommon();
  const navigate = useNavigate();
  const form = useFields({ name: props.name ?? "" });
  const change = useChange(props.onName, (made) => {
    props.onClose();
    return made && navigate(presentResource(made.id).link);
  });

  return (
    <FormDialog
      title={props.title}
      description={props.description}
      submit={props.name ? common.save : common.create}
      change={change}
      onSubmit={() => change.mutate(form.values.name)}
      onClose={props.onClose}
    >
      <Field label={common.name}>
        <Input required maxLength={200} {...form.text("name")} />
      </Field>
    </FormDialog>
  );
}

export function NewSpaceDialog({ onClose }: { onClose: () => void }) {
  const t = useMessages();
  const create = (name: string) => call("space.create", { name });
  return (
    <NameDialog title={t.newSpace} description={t.newSpaceHint} onName={create} onClose={onClose} />
  );
}

export function NewFolderDialog({ parent, onClose }: { parent: string; onClose: () => void }) {
  const t = useMessages();
  const create = (name: string) => call("folder.create", { parent, name });
  return <NameDialog title={t.newFolder} onName={create} onClose={onClose} />;
}

export function RenameDialog({
  resource,
  onClose,
}: {
  resource: OpenResource;
  onClose: () => void;
}) {
  const t = useMessages();
  async function rename(title: string) {
    await call("resource.rename", { id: resource.id, title });
    return undefined;
  }
  return <NameDialog title={t.rename} name={resource.title} onName={rename} onClose={onClose} />;
}

import { Pencil, Plus, X } from "lucide-react";
import { call } from "@/api/actions";
import { useChange } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { Button, IconButton } from "@/ui/Button";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Input, Textarea } from "@/ui/Input";
import { List, Row } from "@/ui/List";
import { Section } from "@/ui/Screen";
import { toastOnError } from "@/ui/toast";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";

/** A skill's files by path, each with its new text or, if it is untouched, none. */
export type Files = Record<string, string | undefined>;

export function FileFields(props: {
  /** The key of the skill that has the untouched ones. */
  skill: string;
  value: Files;
  onChange: (files: Files) => void;
}) {
  const { value, onChange } = props;
  const t = useMessages();
  const common = useCommon();
  const dialog = useDialog();
  const paths = Object.keys(value).sort();

  function edit(file?: { path: string; text: string }) {
    const onSubmit = (path: string, text: string) => onChange({ ...value, [path]: text });
    dialog.show(<FileDialog file={file} onSubmit={onSubmit} onClose={dialog.close} />);
  }

  const open = useChange(async (path: string) => {
    const text = value[path];
    if (text !== undefined) return { path, text };
    const file = await call("skill.read", { id: props.skill, path, whole: true });
    if (file.binary) throw new Error(t.binary);
    return file;
  }, edit);

  const remove = (path: string) =>
    onChange(Object.fromEntries(Object.entries(value).filter(([other]) => other !== path)));

  const add = (
    <Button icon={Plus} onClick={() => edit()}>
      {t.addFile}
    </Button>
  );
  return (
    <Section title={t.files} description={t.filesHint} actions={add}>
      {paths.length > 0 && (
        <List>
          {paths.map((path) => (
            <Row key={path} title={<span className="font-mono text-xs">{path}</span>}>
              <IconButton
                icon={Pencil}
                label={t.editSkill(path)}
                onClick={() => open.mutate(path, toastOnError)}
              />
              <IconButton icon={X} label={common.removeNamed(path)} onClick={() => remove(path)} />
            </Row>
          ))}
        </List>
      )}
      {dialog.element}
    </Section>
  );
}

function FileDialog(props: {
  file?: { path: string; text: string };
  onSubmit: (path: string, text: string) => void;
  onClose: () => void;
}) {
  const t = useMessages();
  const common = useCommon();
  const fields = useFields({ path: props.file?.path ?? "", text: props.file?.text ?? "" });
  return (
    <FormDialog
      title={props.file?.path ?? t.addFile}
      submit={common.done}
      change={{ isPending: false, error: null }}
      onClose={props.onClose}
      onSubmit={() => {
        props.onSubmit(fields.values.path.trim(), fields.values.text);
        props.onClose();
      }}
    >
      {!props.file && (
        <Field label={t.path}>
          <Input required placeholder="references/terms.md" {...fields.text("path")} />
        </Field>
      )}
      <Field label={t.content}>
        <Textarea className="font-mono text-xs" {...fields.text("text")} />
      </Field>
    </FormDialog>
  );
}

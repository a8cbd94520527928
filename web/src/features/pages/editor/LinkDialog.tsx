import type { Editor } from "@tiptap/core";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Input } from "@/ui/Input";
import { isSafeAddress } from "../addresses";
import { useMessages } from "../messages";

/** Sets, changes or removes the link on the selected text. */
export function LinkDialog({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  const t = useMessages();
  const common = useCommon();
  const form = useFields({ href: String(editor.getAttributes("link").href ?? "") });
  const typed = form.values.href.trim();
  const href = /^[\w-]+(\.[\w-]+)+([/?#]|$)/.test(typed) ? `https://${typed}` : typed;

  function save() {
    const chain = editor.chain().focus().extendMarkRange("link");
    (href ? chain.setLink({ href }) : chain.unsetLink()).run();
    onClose();
  }

  return (
    <FormDialog
      title={t.link}
      submit={common.save}
      disabled={!isSafeAddress(href)}
      change={{ isPending: false, error: null }}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label={t.address} hint={isSafeAddress(href) ? t.addressHint : t.unsafeAddress}>
        <Input inputMode="url" placeholder="https://" {...form.text("href")} />
      </Field>
    </FormDialog>
  );
}

import type { Item } from "@/api/actions";
import { useAction } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { toNumber, toText } from "@/lib/numbers";
import { useFields } from "@/lib/useFields";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Input } from "@/ui/Input";
import { useMessages } from "./messages";

/** Sets what the catalogue does not know about a model, or has wrong. */
export function FactsDialog({
  model,
  onClose,
}: {
  model: Item<"model.list">;
  onClose: () => void;
}) {
  const t = useMessages();
  const common = useCommon();
  const save = useAction("model.set", onClose);
  const form = useFields({
    window: toText(model.window),
    maxOutput: toText(model.maxOutput),
    inputPrice: toText(model.price?.input),
    outputPrice: toText(model.price?.output),
    cacheReadPrice: toText(model.price?.cacheRead),
    cacheWritePrice: toText(model.price?.cacheWrite),
  });
  const { values } = form;
  const priced = values.inputPrice !== "" || values.outputPrice !== "";

  function submit() {
    const price = {
      input: Number(values.inputPrice),
      output: Number(values.outputPrice),
      cacheRead: toNumber(values.cacheReadPrice),
      cacheWrite: toNumber(values.cacheWritePrice),
    };
    save.mutate({
      model: model.id,
      window: toNumber(values.window),
      maxOutput: toNumber(values.maxOutput),
      price: priced ? price : undefined,
      abilities: model.abilities,
    });
  }

  const field = (name: keyof typeof values, required = false) => (
    <Field label={t[name]}>
      <Input type="number" min={0} step="any" required={required} {...form.text(name)} />
    </Field>
  );

  return (
    <FormDialog
      title={model.id}
      description={t.editFactsHint}
      submit={common.save}
      change={save}
      onSubmit={submit}
      onClose={onClose}
    >
      <div className="grid grid-cols-2 gap-4">
        {field("window")}
        {field("maxOutput")}
        {field("inputPrice", priced)}
        {field("outputPrice", priced)}
        {field("cacheReadPrice")}
        {field("cacheWritePrice")}
      </div>
    </FormDialog>
  );
}

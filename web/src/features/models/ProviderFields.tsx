import type { Input as ActionInput, Item } from "@/api/actions";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { Field } from "@/ui/Field";
import { Input, Select } from "@/ui/Input";
import { useMessages } from "./messages";

export type Provider = Item<"model.provider.list">;

/** The state of the form that adds a provider, or changes an existing one. */
export function useProviderForm(existing?: Provider) {
  const fields = useFields({
    kind: existing?.kind ?? "openai",
    name: "local",
    baseUrl: existing?.baseUrl ?? "",
    apiKey: "",
  });
  const { kind, name, baseUrl, apiKey } = fields.values;
  const input: ActionInput<"model.provider.set"> = {
    name: existing?.name ?? (kind === "compatible" ? name : kind),
    kind,
    baseUrl,
    apiKey: apiKey || undefined,
  };
  return { fields, existing, input };
}

export function ProviderFields({ form }: { form: ReturnType<typeof useProviderForm> }) {
  const t = useMessages();
  const common = useCommon();
  const { fields, existing } = form;
  const ownServer = fields.values.kind === "compatible";

  return (
    <>
      <Field label={t.provider}>
        <Select options={t.kinds} disabled={!!existing} {...fields.text("kind")} />
      </Field>
      {ownServer && !existing && (
        <Field label={common.name} hint={t.nameHint}>
          <Input required pattern="[a-z0-9][a-z0-9_\-]*" {...fields.text("name")} />
        </Field>
      )}
      <Field label={t.apiKey} hint={existing?.hasKey ? t.keepKeyHint : t.apiKeyHint}>
        {/* "new-password" keeps the browser from filling in the person's own password. */}
        <Input type="password" autoComplete="new-password" {...fields.text("apiKey")} />
      </Field>
      <Field label={t.baseUrl} hint={!ownServer && t.baseUrlHint}>
        <Input
          type="url"
          required={ownServer}
          placeholder={ownServer ? "http://127.0.0.1:8080/v1" : ""}
          {...fields.text("baseUrl")}
        />
      </Field>
    </>
  );
}

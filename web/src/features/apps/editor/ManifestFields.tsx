import { usePrincipalOptions } from "@/features/members/usePrincipalOptions";
import { useCommon } from "@/i18n/common";
import { Field } from "@/ui/Field";
import { Select, Textarea } from "@/ui/Input";
import { MultiPicker, SinglePicker } from "@/ui/Picker";
import type { Definition, Mode } from "../model";
import { UsesField } from "../UsesField";
import { useMessages } from "./messages";
import type { Edit } from "./useDraft";

export function ManifestFields({ definition, edit }: { definition: Definition; edit: Edit }) {
  const t = useMessages();
  const common = useCommon();
  const owners = usePrincipalOptions("person", "agent");
  const { description = "", mode, owner, uses, hosts = [] } = definition;
  return (
    <>
      <Field label={common.description} hint={t.descriptionHint}>
        <Textarea
          maxLength={2000}
          value={description}
          onChange={({ target }) => edit({ description: target.value })}
        />
      </Field>
      <Field label={t.mode} hint={t.modeHints[mode]}>
        <Select
          options={t.modes}
          value={mode}
          onChange={({ target }) => edit({ mode: target.value as Mode })}
        />
      </Field>
      <Field label={t.owner} hint={t.ownerHint}>
        <SinglePicker options={owners} value={owner} onChange={(owner) => edit({ owner })} />
      </Field>
      <UsesField value={uses} onChange={(uses) => edit({ uses })} />
      {(mode !== "caller" || hosts.length > 0) && (
        <Field label={t.hosts} hint={t.hostsHint}>
          <MultiPicker
            allowTyped
            options={[]}
            value={hosts}
            onChange={(hosts) => edit({ hosts })}
          />
        </Field>
      )}
    </>
  );
}

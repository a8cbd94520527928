import { useState } from "react";
import { execute } from "@/api/actions";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Input } from "@/ui/Input";
import { SinglePicker } from "@/ui/Picker";
import { useTable } from "../context";
import { useMessages } from "../messages";
import { useReshape } from "./ColumnDialogs";
import { KeyField } from "./KeyField";

/** The table's key, time zone and description. */
export function SettingsDialog() {
  const t = useMessages();
  const common = useCommon();
  const { table } = useTable();
  const [was] = useState({
    key: table.key,
    timeZone: table.timeZone,
    description: table.description ?? "",
  });
  const form = useFields(was);
  const changed = <Name extends keyof typeof was>(name: Name) =>
    form.values[name] === was[name] ? undefined : form.values[name];
  const dialog = useReshape(() =>
    execute("table.configure", {
      table: table.id,
      key: changed("key"),
      timeZone: changed("timeZone"),
      description: changed("description"),
    }),
  );
  const zones = ["UTC", ...Intl.supportedValuesOf("timeZone")];

  return (
    <FormDialog title={t.settings} submit={common.save} {...dialog}>
      <KeyField columns={table.columns} {...form.value("key")} />
      <Field label={t.timeZone} hint={t.timeZoneHint}>
        <SinglePicker
          options={[...new Set(zones)].map((zone) => ({ value: zone, label: zone }))}
          {...form.value("timeZone")}
        />
      </Field>
      <Field label={common.description}>
        <Input {...form.text("description")} />
      </Field>
    </FormDialog>
  );
}

import type { ComponentProps } from "react";
import { Field } from "@/ui/Field";
import { Input } from "@/ui/Input";
import { useMessages } from "./messages";

const minLength = 10;

export function NewPasswordField({ label, ...input }: ComponentProps<"input"> & { label: string }) {
  const t = useMessages();
  return (
    <Field label={label} hint={t.passwordHint(minLength)}>
      <Input
        type="password"
        autoComplete="new-password"
        required
        minLength={minLength}
        {...input}
      />
    </Field>
  );
}

import type { ChangeEvent, ReactNode } from "react";
import { useCommon } from "@/i18n/common";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Input } from "@/ui/Input";
import { ErrorNotice } from "@/ui/Notice";
import { useMessages } from "./messages";

/** The end of a form that saves a change or, for one who may not, proposes it. */
export function SaveFields(props: {
  mayChange: boolean;
  note: { value: string; onChange: (event: ChangeEvent<HTMLInputElement>) => void };
  change: { isPending: boolean; error: Error | null };
  cancel: ReactNode;
}) {
  const { mayChange, change } = props;
  const t = useMessages();
  const common = useCommon();
  return (
    <>
      <Field label={mayChange ? t.note : t.reason} hint={!mayChange && t.reasonHint}>
        <Input required={!mayChange} maxLength={2000} {...props.note} />
      </Field>
      <ErrorNotice error={change.error} />
      <div className="flex justify-end gap-2">
        {props.cancel}
        <Button type="submit" variant="primary" busy={change.isPending}>
          {mayChange ? common.save : t.propose}
        </Button>
      </div>
    </>
  );
}

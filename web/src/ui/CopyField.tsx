import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { useCommon } from "@/i18n/common";
import { Button } from "./Button";
import { Field } from "./Field";
import { Input } from "./Input";

/** A link or token that is there to be copied. */
export function CopyField({ label, value }: { label: string; value: string }) {
  const common = useCommon();
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);

  async function copy() {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
    } catch {
      // Over plain HTTP there is no clipboard API, and the old command is the only way.
      // eslint-disable-next-line @typescript-eslint/no-deprecated
      setCopied(document.execCommand("copy"));
    }
  }

  return (
    <Field label={label}>
      <div className="flex items-center gap-2">
        <Input ref={input} readOnly value={value} className="font-mono text-xs" />
        <Button autoFocus icon={copied ? Check : Copy} className="h-9" onClick={() => void copy()}>
          {copied ? common.copied : common.copy}
        </Button>
      </div>
    </Field>
  );
}

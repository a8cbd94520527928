import type { Agent } from "@/api/types";
import { useMessages } from "./messages";

/** What kind of agent to make. It cannot be changed later, so both are explained in full. */
export function AccessChoice(props: {
  value: Agent["access"];
  onChange: (value: Agent["access"]) => void;
}) {
  const t = useMessages();
  return (
    <fieldset>
      <legend className="mb-1.5 font-medium">{t.access}</legend>
      <div className="grid gap-3 sm:grid-cols-2">
        {(["asker", "own"] as const).map((access) => (
          <label
            key={access}
            className="flex cursor-pointer items-start gap-2.5 card p-3 has-checked:border-accent"
          >
            <input
              type="radio"
              name="access"
              className="mt-0.5 size-4 shrink-0 accent-primary"
              checked={props.value === access}
              onChange={() => props.onChange(access)}
            />
            <span>
              <span className="block font-medium">{t.accesses[access]}</span>
              <span className="text-[13px] text-muted">{t.accessHints[access]}</span>
            </span>
          </label>
        ))}
      </div>
      <p className="mt-1.5 text-xs text-muted">{t.accessIsFixed}</p>
    </fieldset>
  );
}

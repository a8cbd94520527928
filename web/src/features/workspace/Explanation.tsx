import { useState } from "react";
import type { Output } from "@/api/actions";
import { useRead } from "@/api/hooks";
import { usePrincipalOptions } from "@/features/members/usePrincipalOptions";
import { labelFor } from "@/i18n/messages";
import { Field } from "@/ui/Field";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { labelOf, SinglePicker } from "@/ui/Picker";
import { useMessages } from "./messages";

/** Answers "why can this person see this?", or why they cannot. */
export function Explanation({ resource }: { resource: string }) {
  const t = useMessages();
  const people = usePrincipalOptions("person");
  const [person, setPerson] = useState("");
  const answer = useRead("access.explain", { resource, person }, { enabled: person !== "" });
  return (
    <div className="flex flex-col gap-3 border-t pt-4">
      <Field label={t.explain}>
        <SinglePicker options={people} value={person} onChange={setPerson} />
      </Field>
      {person && (
        <Loaded query={answer}>
          {(answer) => <Answer name={labelOf(people, person)} answer={answer} />}
        </Loaded>
      )}
    </div>
  );
}

function Answer({ name, answer }: { name: string; answer: Output<"access.explain"> }) {
  const t = useMessages();
  const role = (role = "") => labelFor(t.roles, role);
  const reasons = answer.canSee
    ? answer.grants.map((grant) => t.holds(grant.principal.name, role(grant.role), grant.title))
    : answer.obstacles.map(({ kind, title }) => t.obstacles[kind](title ?? t.unnamedPlace));
  return (
    <Notice
      tone={answer.canSee ? "success" : "warning"}
      title={answer.canSee ? t.canSee(name, role(answer.role)) : t.cannotSee(name)}
    >
      {reasons.join("\n")}
    </Notice>
  );
}

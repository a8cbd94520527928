import { useAction, useRead } from "@/api/hooks";
import { useMe } from "@/api/me";
import { Field } from "@/ui/Field";
import { Loaded } from "@/ui/Loaded";
import { SinglePicker } from "@/ui/Picker";
import { Section } from "@/ui/Screen";
import { toastOnError } from "@/ui/toast";
import { useMessages } from "./messages";
import { Rules } from "./Rules";
import { useSpaceOptions, type Skill } from "./scopes";

const none = "none";

/** The part of an agent's screen that holds its rules and its space. */
export function AgentRules({ agent }: { agent: string }) {
  const t = useMessages();
  const query = useRead("rules.get", { scope: agent });
  const space = query.data?.inherited.find(({ scope }) => scope.kind === "space")?.scope;
  return (
    <Section title={t.rules} description={t.rulesHint}>
      <Loaded query={query}>
        {(rules) => (
          <>
            {rules.mayChange && <SpaceField agent={agent} space={space} />}
            <Rules rules={rules} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function SpaceField({ agent, space }: { agent: string; space?: Skill["scope"] }) {
  const t = useMessages();
  const isAssistant = useMe().assistant === agent;
  const assign = useAction("skill.assign");
  const others = useSpaceOptions().filter(({ value }) => value !== space?.id);
  const options = [
    { value: none, label: t.noSpace },
    ...(space ? [{ value: space.id, label: space.name ?? "" }] : []),
    ...others,
  ];
  return (
    <Field label={t.agentSpace} hint={isAssistant ? t.assistantSpaceHint : t.agentSpaceHint}>
      <SinglePicker
        options={options}
        value={space?.id ?? none}
        onChange={(id) => assign.mutate({ agent, space: id === none ? "" : id }, toastOnError)}
      />
    </Field>
  );
}

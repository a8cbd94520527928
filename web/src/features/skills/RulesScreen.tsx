import { useState } from "react";
import { useAction, useRead } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { SinglePicker } from "@/ui/Picker";
import { Screen, ScreenHeader, Section } from "@/ui/Screen";
import { toastOnError } from "@/ui/toast";
import { useMessages } from "./messages";
import { Rules } from "./Rules";
import { useScopeOptions } from "./scopes";

export default function RulesScreen() {
  const t = useMessages();
  const [scope, setScope] = useState("organization");
  const options = useScopeOptions("organization");
  const query = useRead("rules.get", { scope });
  return (
    <Screen>
      <ScreenHeader title={t.rules} description={t.rulesHint} />
      <Field label={t.rulesFor}>
        <SinglePicker options={options} value={scope} onChange={setScope} />
      </Field>
      <Loaded query={query}>
        {(rules) => (
          <>
            <Rules key={scope} rules={rules} />
            {rules.publishedTo && <Agents agents={rules.publishedTo} />}
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Agents({ agents }: { agents: { id: string; name: string }[] }) {
  const t = useMessages();
  const common = useCommon();
  const assign = useAction("skill.assign");
  return (
    <Section title={t.publishedTo} description={t.publishedToHint}>
      <List>
        {agents.map(({ id, name }) => (
          <Row key={id} title={name}>
            <Button onClick={() => assign.mutate({ agent: id }, toastOnError)}>
              {common.revoke}
            </Button>
          </Row>
        ))}
      </List>
    </Section>
  );
}

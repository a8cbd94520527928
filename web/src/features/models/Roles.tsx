import { useState } from "react";
import { useAction, useRead } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { Button } from "@/ui/Button";
import { Dialog, FormDialog } from "@/ui/Dialog";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Screen";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import { ModelCheck } from "./ModelCheck";
import { PolicyFields, roles, type ModelPolicy } from "./PolicyFields";

/** Which models do which kind of work. */
export function Roles() {
  const t = useMessages();
  const common = useCommon();
  const dialog = useDialog();
  const info = useRead("model.policy.get", {});
  const policy = info.data?.policy;

  const edit = policy && (
    <Button onClick={() => dialog.show(<PolicyDialog policy={policy} onClose={dialog.close} />)}>
      {common.edit}
    </Button>
  );

  function check(role: (typeof roles)[number]) {
    dialog.show(
      <Dialog title={t.checkTitle} onClose={dialog.close}>
        <ModelCheck role={role} />
      </Dialog>,
    );
  }

  return (
    <Section title={t.policy} description={t.policyHint} actions={edit}>
      <Loaded query={info}>
        {({ resolved }) => (
          <List>
            {roles.map((role) => (
              <Row
                key={role}
                title={t.roles[role]}
                detail={resolved[role]?.join(" → ") ?? t.notSet}
              >
                {resolved[role] && (
                  <Button variant="ghost" onClick={() => check(role)}>
                    {t.check}
                  </Button>
                )}
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      {dialog.element}
    </Section>
  );
}

function PolicyDialog({ policy, onClose }: { policy: ModelPolicy; onClose: () => void }) {
  const t = useMessages();
  const common = useCommon();
  const [draft, setDraft] = useState(policy);
  const save = useAction("model.policy.set", onClose);
  return (
    <FormDialog
      title={t.policy}
      description={t.policyHint}
      submit={common.save}
      change={save}
      onSubmit={() => save.mutate(draft)}
      onClose={onClose}
    >
      <PolicyFields value={draft} onChange={setDraft} />
    </FormDialog>
  );
}

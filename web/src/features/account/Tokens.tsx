import { KeyRound, Plus } from "lucide-react";
import { call, type Item } from "@/api/actions";
import { useAction, useAll } from "@/api/hooks";
import { useMe } from "@/api/me";
import { useAgentOptions } from "@/features/agents/useAgentOptions";
import { ConnectButton } from "@/features/mcpserver/ConnectButton";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { FormDialog } from "@/ui/Dialog";
import { Empty } from "@/ui/Empty";
import { Field } from "@/ui/Field";
import { Input } from "@/ui/Input";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { SinglePicker } from "@/ui/Picker";
import { Section } from "@/ui/Screen";
import { SecretDialog } from "@/ui/SecretDialog";
import { Time } from "@/ui/Time";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";

export function Tokens() {
  const t = useMessages();
  const common = useCommon();
  const dialog = useDialog();
  const tokens = useAll("token.list", {});

  const revoke = ({ id, name }: Item<"token.list">) =>
    dialog.show(
      <ConfirmDialog
        title={t.revokeToken(name)}
        description={t.revokeTokenHint}
        submit={common.revoke}
        onConfirm={() => call("token.revoke", { id })}
        onClose={dialog.close}
      />,
    );

  const add = (
    <div className="flex flex-wrap justify-end gap-2">
      <ConnectButton />
      <Button icon={Plus} onClick={() => dialog.show(<TokenDialog onClose={dialog.close} />)}>
        {t.newToken}
      </Button>
    </div>
  );

  return (
    <Section title={t.tokens} description={t.tokensHint} actions={add}>
      <Loaded
        query={tokens}
        empty={<Empty icon={KeyRound} title={t.noTokens} hint={t.noTokensHint} />}
      >
        {(items) => (
          <List>
            {items.map((token) => (
              <Row
                key={token.id}
                title={token.name}
                detail={`${t.actsAs}: ${token.agent?.name ?? t.myself}${token.oauth ? " · OAuth" : ""}`}
              >
                <Time at={token.createdAt} />
                <Button variant="ghost" onClick={() => revoke(token)}>
                  {common.revoke}
                </Button>
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      {dialog.element}
    </Section>
  );
}

function TokenDialog({ onClose }: { onClose: () => void }) {
  const t = useMessages();
  const common = useCommon();
  const options = [...useAgentOptions(), { value: "", label: t.myself }];
  // The narrower kind is the default, since tokens often end up where a coding agent can read them.
  const form = useFields({ name: "", agent: useMe().assistant });
  const create = useAction("token.create");

  if (create.data) {
    return (
      <SecretDialog
        title={t.copyToken}
        description={t.copyTokenHint}
        label={t.token}
        secret={create.data.token}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title={t.newToken}
      submit={common.create}
      change={create}
      onSubmit={() => create.mutate(form.values)}
      onClose={onClose}
    >
      <Field label={common.name} hint={t.tokenNameHint}>
        <Input required {...form.text("name")} />
      </Field>
      <Field label={t.actsAs} hint={form.values.agent ? t.asAgentHint : t.asMyselfHint}>
        <SinglePicker options={options} {...form.value("agent")} />
      </Field>
    </FormDialog>
  );
}

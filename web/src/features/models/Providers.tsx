import { Pencil, Plug, Plus, Trash2 } from "lucide-react";
import { call } from "@/api/actions";
import { useAction, useAll } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { FormDialog } from "@/ui/Dialog";
import { Empty } from "@/ui/Empty";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { MenuItem, RowMenu } from "@/ui/Menu";
import { Section } from "@/ui/Screen";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import { ProviderFields, useProviderForm, type Provider } from "./ProviderFields";

export function Providers() {
  const t = useMessages();
  const common = useCommon();
  const dialog = useDialog();
  const providers = useAll("model.provider.list", {});

  const edit = (provider?: Provider) =>
    dialog.show(<ProviderDialog provider={provider} onClose={dialog.close} />);

  const remove = ({ name }: Provider) =>
    dialog.show(
      <ConfirmDialog
        title={t.removeProvider(name)}
        description={t.removeProviderHint}
        submit={common.remove}
        onConfirm={() => call("model.provider.remove", { name })}
        onClose={dialog.close}
      />,
    );

  const add = (
    <Button icon={Plus} onClick={() => edit()}>
      {t.addProvider}
    </Button>
  );

  return (
    <Section title={t.providers} actions={add}>
      <Loaded
        query={providers}
        empty={<Empty icon={Plug} title={t.noProviders} hint={t.noProvidersHint} />}
      >
        {(items) => (
          <List>
            {items.map((provider) => (
              <Row
                key={provider.id}
                title={provider.name}
                detail={provider.baseUrl ?? t.kinds[provider.kind]}
              >
                {provider.source === "environment" ? (
                  <Badge>{t.fromEnvironment}</Badge>
                ) : (
                  <RowMenu name={provider.name}>
                    <MenuItem icon={Pencil} onSelect={() => edit(provider)}>
                      {common.edit}
                    </MenuItem>
                    <MenuItem icon={Trash2} onSelect={() => remove(provider)}>
                      {common.remove}
                    </MenuItem>
                  </RowMenu>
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

function ProviderDialog({ provider, onClose }: { provider?: Provider; onClose: () => void }) {
  const t = useMessages();
  const common = useCommon();
  const form = useProviderForm(provider);
  const save = useAction("model.provider.set", onClose);
  return (
    <FormDialog
      title={provider?.name ?? t.addProvider}
      submit={common.save}
      change={save}
      onSubmit={() => save.mutate(form.input)}
      onClose={onClose}
    >
      <ProviderFields form={form} />
    </FormDialog>
  );
}

import { Share2, X } from "lucide-react";
import type { Input } from "@/api/actions";
import { useAction, useAll } from "@/api/hooks";
import { usePrincipalOptions } from "@/features/members/usePrincipalOptions";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Select } from "@/ui/Input";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice } from "@/ui/Notice";
import { SinglePicker } from "@/ui/Picker";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";

/** Opens the list of who has a role on a space, page or agent. */
export function ShareButton({ id, title }: { id: string; title: string }) {
  const t = useMessages();
  const dialog = useDialog();
  const open = () =>
    dialog.show(
      <Dialog title={t.shareTitle(title)} onClose={dialog.close}>
        <GrantForm resource={id} />
        <Grants resource={id} />
      </Dialog>,
    );

  return (
    <>
      <Button icon={Share2} onClick={open}>
        {t.share}
      </Button>
      {dialog.element}
    </>
  );
}

function GrantForm({ resource }: { resource: string }) {
  const t = useMessages();
  const options = usePrincipalOptions("person", "group", "agent");
  const form = useFields<Input<"access.grant">>({ resource, principal: "", role: "viewer" });
  const grant = useAction("access.grant", () => form.set("principal", ""));
  return (
    <Form onSubmit={() => grant.mutate(form.values)}>
      <div className="grid items-end gap-2 sm:grid-cols-[1fr_8rem_auto]">
        <Field label={t.who}>
          <SinglePicker options={options} {...form.value("principal")} />
        </Field>
        <Field label={t.role}>
          <Select options={t.roles} {...form.text("role")} />
        </Field>
        <Button
          type="submit"
          variant="primary"
          className="h-9"
          busy={grant.isPending}
          disabled={!form.values.principal}
        >
          {t.share}
        </Button>
      </div>
      <ErrorNotice error={grant.error} />
    </Form>
  );
}

function Grants({ resource }: { resource: string }) {
  const t = useMessages();
  const common = useCommon();
  const grants = useAll("access.list", { resource });
  const revoke = useAction("access.revoke");
  return (
    <>
      <Loaded query={grants}>
        {(items) => (
          <List>
            {items.map(({ principal, role, on }) => (
              <Row key={on + principal.id} title={principal.name}>
                {t.roles[role]}
                {on === resource ? (
                  <IconButton
                    icon={X}
                    label={common.removeNamed(principal.name)}
                    onClick={() => revoke.mutate({ resource, principal: principal.id })}
                  />
                ) : (
                  <Badge>{t.inherited}</Badge>
                )}
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      <ErrorNotice error={revoke.error} />
    </>
  );
}

import { Link2, UserCheck, UserX } from "lucide-react";
import { call } from "@/api/actions";
import { useAction } from "@/api/hooks";
import { useIsAdmin, useMe } from "@/api/me";
import type { Person } from "@/api/types";
import { Avatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Row } from "@/ui/List";
import { MenuChoice, MenuItem, MenuSeparator, RowMenu } from "@/ui/Menu";
import { toastOnError } from "@/ui/toast";
import { useDialog } from "@/ui/useDialog";
import { InviteDialog } from "./InviteDialog";
import { useMessages } from "./messages";

export function PersonRow({ person }: { person: Person }) {
  const t = useMessages();
  const me = useMe();
  const isAdmin = useIsAdmin();
  return (
    <Row icon={<Avatar name={person.name} />} title={person.name} detail={person.email}>
      {person.id === me.id && <Badge>{t.you}</Badge>}
      {!person.active && <Badge tone="danger">{t.deactivated}</Badge>}
      {person.active && !person.joined && <Badge tone="warning">{t.invited}</Badge>}
      {t.roles[person.role]}
      {isAdmin && <PersonMenu person={person} />}
    </Row>
  );
}

function PersonMenu({ person }: { person: Person }) {
  const t = useMessages();
  const dialog = useDialog();
  const update = useAction("user.update");
  const { id, name } = person;

  const reinvite = () => dialog.show(<InviteDialog person={person} onClose={dialog.close} />);

  const deactivate = () =>
    dialog.show(
      <ConfirmDialog
        title={t.deactivateTitle(name)}
        description={t.deactivateHint}
        submit={t.deactivate}
        onConfirm={() => call("user.update", { id, active: false })}
        onClose={dialog.close}
      />,
    );

  return (
    <>
      <RowMenu name={name}>
        <MenuChoice
          label={t.role}
          options={t.roles}
          value={person.role}
          onChange={(role) => update.mutate({ id, role }, toastOnError)}
        />
        <MenuSeparator />
        {person.active && !person.joined && (
          <MenuItem icon={Link2} onSelect={reinvite}>
            {t.newLink}
          </MenuItem>
        )}
        {person.active ? (
          <MenuItem icon={UserX} onSelect={deactivate}>
            {t.deactivate}
          </MenuItem>
        ) : (
          <MenuItem
            icon={UserCheck}
            onSelect={() => update.mutate({ id, active: true }, toastOnError)}
          >
            {t.reactivate}
          </MenuItem>
        )}
      </RowMenu>
      {dialog.element}
    </>
  );
}

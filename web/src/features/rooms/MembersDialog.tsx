import { useNavigate } from "@tanstack/react-router";
import { Plus, Users, X } from "lucide-react";
import { call } from "@/api/actions";
import { useAction, useAll } from "@/api/hooks";
import { useMe } from "@/api/me";
import { atLeast } from "@/features/workspace/kinds";
import { useCommon } from "@/i18n/common";
import { labelFor } from "@/i18n/messages";
import { AgentAvatar, Avatar } from "@/ui/Avatar";
import { Button, IconButton } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Dialog } from "@/ui/Dialog";
import { List, Row } from "@/ui/List";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice } from "@/ui/Notice";
import { Picker } from "@/ui/Picker";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import type { Room } from "./model";
import { useInvitable } from "./NewDialogs";

export function MembersDialog({ room, onClose }: { room: Room; onClose: () => void }) {
  const t = useMessages();
  const common = useCommon();
  const me = useMe();
  const dialog = useDialog();
  const navigate = useNavigate();
  const members = useAll("room.members", { id: room.id });
  const present = members.data?.map(({ id }) => id) ?? [];
  const isOwner = room.role === "owner";
  const options = useInvitable(
    ...(isOwner ? (["person", "agent", "group"] as const) : (["agent"] as const)),
  );
  const invite = useAction("room.invite");
  const remove = useAction("room.remove");
  const mayInvite = atLeast(room.role, "editor") && me.role !== "guest";

  const confirmLeave = () =>
    dialog.show(
      <ConfirmDialog
        title={t.leaveTitle(room.name)}
        description={t.leaveHint}
        submit={t.leave}
        onConfirm={() =>
          call("room.remove", { room: room.id, member: me.id }).then(() =>
            navigate({ to: "/rooms" }),
          )
        }
        onClose={dialog.close}
      />,
    );

  return (
    <Dialog title={t.membersOf(room.name)} description={t.joinersHint} onClose={onClose}>
      {mayInvite && (
        <Picker
          options={options.filter(({ value }) => !present.includes(value))}
          chosen={[]}
          onPick={(member) => invite.mutate({ room: room.id, members: [member] })}
        >
          <Button icon={Plus} className="self-start">
            {isOwner ? t.addMembers : t.addAgents}
          </Button>
        </Picker>
      )}
      <ErrorNotice error={invite.error ?? remove.error} />
      <Loaded query={members}>
        {(items) => (
          <List>
            {items.map(({ id, name, kind, role }) => (
              <Row key={id} icon={<Picture kind={kind} name={name} />} title={name}>
                {kind === "person" ? labelFor(t.roles, role ?? "") : labelFor(t.kinds, kind)}
                {id === me.id ? (
                  <Button onClick={confirmLeave}>{t.leave}</Button>
                ) : (
                  isOwner && (
                    <IconButton
                      icon={X}
                      label={common.removeNamed(name)}
                      disabled={remove.isPending}
                      onClick={() => remove.mutate({ room: room.id, member: id })}
                    />
                  )
                )}
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      {dialog.element}
    </Dialog>
  );
}

function Picture({ kind, name }: { kind: string; name: string }) {
  if (kind === "group") return <Users className="m-1.5 text-muted" />;
  return kind === "agent" ? <AgentAvatar /> : <Avatar name={name} />;
}

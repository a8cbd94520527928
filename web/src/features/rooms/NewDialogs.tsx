import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { useAction } from "@/api/hooks";
import { useMe } from "@/api/me";
import { usePrincipalOptions } from "@/features/members/usePrincipalOptions";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Input, Select } from "@/ui/Input";
import { MultiPicker } from "@/ui/Picker";
import { useMessages } from "./messages";
import { roomLink } from "./model";

/** Who can be brought into a room. That leaves out the reader and their own assistant. */
export function useInvitable(...kinds: Parameters<typeof usePrincipalOptions>) {
  const me = useMe();
  return usePrincipalOptions(...kinds).filter(
    ({ value }) => ![me.id, me.assistant].includes(value),
  );
}

function useEnter(onClose: () => void) {
  const navigate = useNavigate();
  return ({ id }: { id: string }) => {
    onClose();
    return navigate(roomLink(id));
  };
}

export function NewRoomDialog({ onClose }: { onClose: () => void }) {
  const t = useMessages();
  const common = useCommon();
  const options = useInvitable("person", "agent", "group");
  const create = useAction("room.create", useEnter(onClose));
  const form = useFields<{ name: string; kind: "group" | "channel"; members: string[] }>({
    name: "",
    kind: "group",
    members: [],
  });

  return (
    <FormDialog
      title={t.newRoom}
      submit={common.create}
      change={create}
      onSubmit={() => create.mutate(form.values)}
      onClose={onClose}
    >
      <Field label={common.name}>
        <Input required maxLength={200} {...form.text("name")} />
      </Field>
      <Field label={t.visibility}>
        <Select options={t.visibilities} {...form.text("kind")} />
      </Field>
      <Field label={t.members}>
        <MultiPicker options={options} placeholder={t.addMembers} {...form.value("members")} />
      </Field>
    </FormDialog>
  );
}

export function NewDirectDialog({ onClose }: { onClose: () => void }) {
  const t = useMessages();
  const options = useInvitable("person", "agent");
  const open = useAction("room.open", useEnter(onClose));
  const [others, setOthers] = useState<string[]>([]);
  return (
    <FormDialog
      title={t.newDirect}
      submit={t.open}
      disabled={others.length === 0}
      change={open}
      onSubmit={() => open.mutate({ with: others })}
      onClose={onClose}
    >
      <Field label={t.to}>
        <MultiPicker options={options} value={others} onChange={setOthers} />
      </Field>
    </FormDialog>
  );
}

import { useNavigate, useParams } from "@tanstack/react-router";
import { call } from "@/api/actions";
import type { OpenResource } from "@/api/types";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { presentResource } from "./kinds";
import { useMessages } from "./messages";
import { useUndoable } from "./useUndoable";

type Removable = Pick<OpenResource, "id" | "title"> & Partial<Pick<OpenResource, "path">>;

/** Steps out of a resource, if it is the one on screen. Leaving a page saves it. */
function useLeave() {
  const navigate = useNavigate();
  const open = useParams({ strict: false }).id;
  return async ({ id, path }: Removable) => {
    const parent = path?.at(-1);
    if (id === open) await navigate(parent ? presentResource(parent.id).link : { to: "/" });
  };
}

export function useTrash() {
  const t = useMessages();
  const leave = useLeave();
  const undoable = useUndoable();
  return (resource: Removable) =>
    undoable(
      t.trashed(resource.title),
      () => leave(resource).then(() => call("resource.trash", { id: resource.id })),
      () => call("resource.restore", { id: resource.id }),
    );
}

export function WithdrawDialog(props: { resource: Removable; onClose: () => void }) {
  const t = useMessages();
  const leave = useLeave();
  const { resource } = props;
  return (
    <ConfirmDialog
      title={t.withdrawTitle(resource.title)}
      description={t.withdrawHint}
      submit={t.withdraw}
      onConfirm={() => call("resource.withdraw", { id: resource.id }).then(() => leave(resource))}
      onClose={props.onClose}
    />
  );
}

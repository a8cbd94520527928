import { useNavigate } from "@tanstack/react-router";
import { AppWindow, FileText, FileUp, Folder, Import, Sheet, Workflow, Zap } from "lucide-react";
import { lazy, Suspense, type ReactNode } from "react";
import { useAction } from "@/api/hooks";
import { useUploads } from "@/features/files/useUploads";
import { chooseFiles } from "@/lib/chooseFiles";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { toastOnError } from "@/ui/toast";
import { useDialog } from "@/ui/useDialog";
import { useMessages } from "./messages";
import { NewFolderDialog } from "./NameDialog";

const NewTableDialog = lazy(async () => ({
  default: (await import("@/features/tables/NewTableDialog")).NewTableDialog,
}));
const NewWorkflowDialog = lazy(async () => ({
  default: (await import("@/features/workflows/NewWorkflowDialog")).NewWorkflowDialog,
}));
const NewAppDialog = lazy(async () => ({
  default: (await import("@/features/apps/NewAppDialog")).NewAppDialog,
}));
const ImportDialog = lazy(async () => ({
  default: (await import("@/features/tables/ImportDialog")).ImportDialog,
}));

/** Makes something inside `parent`. */
export function NewMenu({ parent, trigger }: { parent: string; trigger: ReactNode }) {
  const t = useMessages();
  const dialog = useDialog();
  const navigate = useNavigate();
  const { add } = useUploads();
  const page = useAction("page.create", ({ id }) => navigate({ to: "/pages/$id", params: { id } }));
  const tableProps = { parent, open: true, onOpenChange: dialog.close };

  return (
    <>
      <Menu trigger={trigger}>
        <MenuItem
          icon={FileText}
          onSelect={() => page.mutate({ parent, title: t.untitled, markdown: "" }, toastOnError)}
        >
          {t.kinds.page}
        </MenuItem>
        <MenuItem icon={Sheet} onSelect={() => dialog.show(<NewTableDialog {...tableProps} />)}>
          {t.kinds.table}
        </MenuItem>
        <MenuItem
          icon={AppWindow}
          onSelect={() => dialog.show(<NewAppDialog parent={parent} onClose={dialog.close} />)}
        >
          {t.kinds.app}
        </MenuItem>
        <MenuItem
          icon={Workflow}
          onSelect={() => dialog.show(<NewWorkflowDialog parent={parent} onClose={dialog.close} />)}
        >
          {t.kinds.workflow}
        </MenuItem>
        <MenuItem
          icon={Zap}
          onSelect={() => void navigate({ to: "/automations/new", search: { parent } })}
        >
          {t.kinds.automation}
        </MenuItem>
        <MenuItem
          icon={Folder}
          onSelect={() => dialog.show(<NewFolderDialog parent={parent} onClose={dialog.close} />)}
        >
          {t.kinds.folder}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={FileUp} onSelect={() => chooseFiles(true, (files) => add(parent, files))}>
          {t.upload}
        </MenuItem>
        <MenuItem icon={Import} onSelect={() => dialog.show(<ImportDialog {...tableProps} />)}>
          {t.import}
        </MenuItem>
      </Menu>
      <Suspense>{dialog.element}</Suspense>
    </>
  );
}

import { Command } from "cmdk";
import { Check, Eraser, Plus, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { call } from "@/api/actions";
import { useChange, useRead } from "@/api/hooks";
import { upload } from "@/api/upload";
import { useCommon } from "@/i18n/common";
import { toastOnError } from "@/ui/toast";
import { useTableShape } from "../context";
import { useMessages } from "../messages";
import { isSelect, type Cell, type Column } from "../model";
import { Chip } from "./CellValue";
import { useChoices } from "./useChoices";

/** Picks an option, a person, a linked row or a file by its name. */
export function ChoiceEditor(props: { column: Column; cell: Cell; onPick: (cell: Cell) => void }) {
  const { column, cell, onPick } = props;
  const t = useMessages();
  const common = useCommon();
  const [search, setSearch] = useState("");
  const choices = useChoices(column, search);
  const chosen = cell.value === null ? [] : [cell.value].flat().map(String);
  const typed = search.trim();
  const isNew = (text: string) =>
    !choices.some(({ label }) => label.toLowerCase() === text.toLowerCase());
  const takesNew = isSelect(column.type) && !column.fixed;
  // A multiselect may hold options that the column has yet to learn.
  const unlisted = isSelect(column.type) && !typed ? chosen.filter(isNew) : [];

  function pick(value: string, label?: string) {
    if (column.type !== "multiselect") {
      onPick({ value, label });
      return;
    }
    const next = chosen.includes(value)
      ? chosen.filter((other) => other !== value)
      : [...chosen, value];
    onPick({ value: next.length > 0 ? next : null });
    setSearch("");
  }

  return (
    <Command label={column.name} shouldFilter={false} loop vimBindings={false} className="w-64">
      <Command.Input
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder={common.search}
        className="h-9 w-full border-b px-3 outline-none pointer-coarse:text-base"
      />
      <Command.List label={column.name} className="max-h-[min(16rem,35dvh)] overflow-y-auto p-1">
        <Command.Empty className="p-3 text-center text-muted">{common.noMatches}</Command.Empty>
        {[...choices, ...unlisted.map((value) => ({ value, label: value }))].map(
          ({ value, label }) => (
            <Command.Item
              key={value}
              value={`choice ${value}`}
              className="menu-item justify-between"
              onSelect={() => pick(value, label)}
            >
              {isSelect(column.type) ? (
                <Chip option={label} column={column} />
              ) : (
                <span className="truncate">{label || t.untitled}</span>
              )}
              {chosen.includes(value) && <Check />}
            </Command.Item>
          ),
        )}
        {takesNew && typed && isNew(typed) && (
          <Command.Item value="new" className="menu-item" onSelect={() => pick(typed)}>
            <Plus className="text-muted" />
            {t.addOption(typed)}
          </Command.Item>
        )}
        {column.type === "file" && !typed && <UploadItem onUploaded={pick} />}
        {chosen.length > 0 && !typed && (
          <Command.Item
            value="clear"
            className="menu-item text-muted"
            onSelect={() => onPick({ value: null })}
          >
            <Eraser />
            {t.clear}
          </Command.Item>
        )}
      </Command.List>
    </Command>
  );
}

/** Uploads a file to where the table is, so that those who read the table can usually open it. */
function UploadItem({ onUploaded }: { onUploaded: (id: string, name: string) => void }) {
  const t = useMessages();
  const input = useRef<HTMLInputElement>(null);
  const parent = useRead("resource.get", { id: useTableShape().id }).data?.path.at(-1)?.id ?? "";
  const add = useChange(async (file: File) => {
    const { id } = await call("file.create", { parent, upload: (await upload(file)).id });
    onUploaded(id, file.name);
  });
  if (!parent) return null;

  return (
    <>
      <Command.Item value="upload" className="menu-item" onSelect={() => input.current?.click()}>
        <Upload className="text-muted" />
        {add.isPending ? t.uploading : t.uploadFile}
      </Command.Item>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) add.mutate(target.files[0], toastOnError);
        }}
      />
    </>
  );
}

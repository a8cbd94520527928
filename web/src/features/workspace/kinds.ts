import { linkOptions } from "@tanstack/react-router";
import {
  AppWindow,
  Box,
  FileText,
  Folder,
  Hash,
  Paperclip,
  Sheet,
  Workflow,
  Zap,
} from "lucide-react";

/** How each kind of resource looks and where it opens, by the prefix of its ids. */
const kinds = {
  spc: { icon: Box, to: "/spaces/$id", holds: true },
  fld: { icon: Folder, to: "/folders/$id", holds: true },
  pag: { icon: FileText, to: "/pages/$id", holds: true },
  tbl: { icon: Sheet, to: "/tables/$id", holds: false },
  fil: { icon: Paperclip, to: "/files/$id", holds: false },
  wfl: { icon: Workflow, to: "/workflows/$id", holds: false },
  app: { icon: AppWindow, to: "/apps/$id", holds: false },
  aut: { icon: Zap, to: "/automations/$id", holds: false },
  rom: { icon: Hash, to: "/rooms/$id", holds: false },
} as const;

const kindOf = (id: string) => Object.entries(kinds).find(([key]) => id.startsWith(`${key}_`))?.[1];

export const isResource = (id: string) => kindOf(id) !== undefined;

export function presentResource(id: string) {
  const { icon, to, holds } = kindOf(id) ?? kinds.fld;
  return {
    Icon: icon,
    link: linkOptions({ to, params: { id } }),
    address: to.replace("$id", id),
    /** Whether other things can be put inside it. */
    holds,
  };
}

const roles = ["viewer", "commenter", "editor", "owner"];

/** Only decides what to offer: the server checks every call for itself. */
export function atLeast(role: string | undefined, needed: "commenter" | "editor" | "owner") {
  return roles.indexOf(role ?? "") >= roles.indexOf(needed);
}

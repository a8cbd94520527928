import { linkOptions } from "@tanstack/react-router";
import { FileText, Folder } from "lucide-react";
import type { Resource } from "@/api/types";

/** How each kind of resource looks, and where it opens. */
const kinds = {
  space: { icon: Folder, to: "/spaces/$id" },
  page: { icon: FileText, to: "/pages/$id" },
} as const;

export function presentResource({ id, kind }: Pick<Resource, "id" | "kind">) {
  const { icon, to } = kind === "space" ? kinds.space : kinds.page;
  return { Icon: icon, link: linkOptions({ to, params: { id } }) };
}

import type { ReactNode } from "react";
import type { Output } from "@/api/actions";
import { ScreenHeader } from "@/ui/Screen";
import { ShareButton } from "./ShareButton";

/** A resource's title, with the way up to its parent and the way to share it. */
export function ResourceHeader(props: {
  resource: Output<"resource.get">;
  description?: ReactNode;
}) {
  const { id, title, role, path } = props.resource;
  const parent = path.at(-1);
  const to = parent?.id.startsWith("spc_") ? "/spaces/$id" : "/pages/$id";
  return (
    <ScreenHeader
      title={title}
      description={props.description}
      back={parent && { label: parent.name, link: { to, params: { id: parent.id } } }}
      actions={role === "owner" && <ShareButton id={id} title={title} />}
    />
  );
}

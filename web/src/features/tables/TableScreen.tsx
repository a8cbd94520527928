import { ResourceHeader } from "@/features/workspace/ResourceHeader";
import { Workbench, type WorkbenchProps } from "./Workbench";

export function TableScreen(props: WorkbenchProps) {
  return (
    // On a phone, the tab bar takes the bottom of the screen.
    <div className="flex h-[calc(100dvh-3.5rem)] flex-col md:h-dvh">
      <div className="px-4 pt-4 pb-2">
        <ResourceHeader id={props.id} />
      </div>
      <Workbench {...props} />
    </div>
  );
}

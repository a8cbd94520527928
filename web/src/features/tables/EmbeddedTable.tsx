import { Link } from "@tanstack/react-router";
import { Table2 } from "lucide-react";
import { useState } from "react";
import { useRead } from "@/api/hooks";
import { shownData } from "@/ui/Loaded";
import { Workbench } from "./Workbench";

/** A live table inside a page. Each reader sees what their own rights on the table allow. */
export function EmbeddedTable(props: { id: string; view?: string }) {
  const { id } = props;
  const [view, setView] = useState(props.view);
  const table = shownData(useRead("table.get", { id }));
  return (
    <div className="not-prose flex h-112 flex-col overflow-hidden rounded-lg border bg-canvas text-sm whitespace-normal">
      {table && (
        <Link
          to="/tables/$id"
          params={{ id }}
          search={{ view }}
          className="mx-4 mt-3 flex items-center gap-2 self-start font-semibold hover:underline"
        >
          <Table2 className="text-muted" />
          {table.name}
        </Link>
      )}
      <Workbench key={id} id={id} view={view} onView={setView} />
    </div>
  );
}

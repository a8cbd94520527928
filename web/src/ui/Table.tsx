import type { ReactNode } from "react";

/** A table that scrolls sideways on a narrow screen. Its children are plain rows of cells. */
export function Table(props: { label: string; columns: string[]; children: ReactNode }) {
  return (
    <div role="group" aria-label={props.label} tabIndex={0} className="overflow-x-auto card">
      <table className="w-full text-left [&_td]:px-3.5 [&_td]:py-2.5 [&_td]:align-baseline">
        <thead className="border-b text-xs whitespace-nowrap text-muted">
          <tr>
            {props.columns.map((column, index) => (
              <th key={index} scope="col" className="px-3.5 py-2 font-medium">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y">{props.children}</tbody>
      </table>
    </div>
  );
}

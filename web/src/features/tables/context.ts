import { createContext, use, type ReactNode } from "react";
import type { Table } from "./model";
import type { Editing } from "./useEditing";

interface OpenTable {
  table: Table;
  /** Only decides what to offer: the server checks every call for itself. */
  canEdit: boolean;
  editing: Editing;
  /** Shows one dialog over the table, or none. */
  show: (dialog: ReactNode) => void;
  close: () => void;
}

export const TableContext = createContext<OpenTable | null>(null);

export function useTable(): OpenTable {
  const open = use(TableContext);
  if (!open) throw new Error("useTable needs a Workbench above it");
  return open;
}

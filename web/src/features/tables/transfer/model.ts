import type { Input, Output } from "@/api/actions";

export type Request = Input<"table.import.preview">;
export type Preview = Output<"table.import.preview">;
export type Settings = Preview["settings"];
export type Mapping = NonNullable<Request["columns"]>[number];
export type Question = Preview["questions"][number];
export type Imported = Output<"table.import">;
export type BadRow = NonNullable<Imported["setAside"]>["rows"][number];

/** The details of an import that was refused for its bad rows. */
export interface Refusal {
  badRows?: BadRow[];
  badRowCount?: number;
}

import type { Output } from "@/api/actions";

export type App = Output<"app.get">;
export type Draft = NonNullable<App["draft"]>;
export type Definition = Draft["definition"];
export type FormDefinition = NonNullable<Definition["form"]>;
export type Mode = Definition["mode"];
export type Use = Definition["uses"][number];
export type Clause = App["terms"][number];

/** An app as one person has it open, with the session that its calls share. */
export type Opened = Output<"app.open">;

/** Runs one function of an open app. */
export type CallFunction = (name: string, input: unknown) => Promise<unknown>;

/** A plugin's app has a dot in its id, and no place in the tree. */
export const inWorkspace = (id: string) => !id.includes(".");

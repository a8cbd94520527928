import type { ChainedCommands } from "@tiptap/core";
import {
  Code,
  Heading1,
  Heading2,
  Heading3,
  List,
  ListOrdered,
  ListTodo,
  Minus,
  Quote,
  Table,
  Type,
} from "lucide-react";

type Make = (chain: ChainedCommands) => ChainedCommands;

const kind = <Id extends string>(id: Id, icon: typeof Type, shortcut: string, make: Make) => ({
  id,
  icon,
  shortcut,
  make,
});

/** What a block of text can be turned into, with the Markdown that does the same when typed. */
export const textKinds = [
  kind("text", Type, "", (chain) => chain.clearNodes()),
  kind("heading1", Heading1, "#", (chain) => chain.setHeading({ level: 1 })),
  kind("heading2", Heading2, "##", (chain) => chain.setHeading({ level: 2 })),
  kind("heading3", Heading3, "###", (chain) => chain.setHeading({ level: 3 })),
  kind("bullets", List, "-", (chain) => chain.toggleBulletList()),
  kind("numbers", ListOrdered, "1.", (chain) => chain.toggleOrderedList()),
  kind("todo", ListTodo, "[]", (chain) => chain.toggleTaskList()),
  kind("quote", Quote, ">", (chain) => chain.toggleBlockquote()),
  kind("code", Code, "```", (chain) => chain.toggleCodeBlock()),
];

export const blockKinds = [
  ...textKinds,
  kind("table", Table, "", (chain) => chain.insertTable({ rows: 3, cols: 3 })),
  kind("divider", Minus, "---", (chain) => chain.setHorizontalRule()),
];

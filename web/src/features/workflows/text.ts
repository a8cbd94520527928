export const starter = (words: { description: string; page: string; message: string }) => `\
description: ${words.description}
input:
  type: object
  required: [page]
  properties:
    page: { type: string, format: page, title: ${words.page} }
steps:
  - id: ok
    approval:
      message: ${words.message}
  - id: read
    after: [ok]
    action: page.get
    input:
      id: \${input.page}
output: \${steps.read.title}
`;

/** Adds a step, given as the lines after its id, at the end of a definition's steps. */
export function withStep(text: string, name: string, body: string[]): string {
  const lines = text.trimEnd().split("\n");
  if (!lines.some((line) => line.startsWith("steps:"))) lines.push("steps:");
  const start = lines.findIndex((line) => line.startsWith("steps:"));
  const end = lines.findIndex((line, index) => index > start && /^\w/.test(line));
  const indent = /^( *)- /m.exec(lines.slice(start).join("\n"))?.[1] ?? "  ";

  const stem = name.replace(/\W/g, "_");
  let id = stem;
  for (let count = 2; new RegExp(`id: ${id}\\b`).test(text); count++) id = `${stem}${count}`;
  const step = [`- id: ${id}`, ...body.map((line) => `  ${line}`)].map((line) => indent + line);
  lines.splice(end < 0 ? lines.length : end, 0, ...step);
  return `${lines.join("\n")}\n`;
}

/** Where a line, counted from 1, starts and ends. */
export function spanOf(text: string, line: number): [number, number] {
  const lines = text.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
  return [start, start + (lines[line - 1]?.length ?? 0)];
}

/** Splits a command line at spaces outside quotes. Nothing else in it is special. */
export function splitCommand(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** The reverse of `splitCommand`. */
export function joinCommand(words: string[] = []): string {
  const quote = (word: string) => `'${word.replaceAll("'", `'"'"'`)}'`;
  return words.map((word) => (/^[^\s"']+$/.test(word) ? word : quote(word))).join(" ");
}

/** Reads lines of NAME=value. */
export function parseVariables(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [name = "", ...value] = line.split("=");
      return [name.trim(), value.join("=").trim()];
    }),
  );
}

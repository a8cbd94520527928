// A number input holds text, which is blank when the person leaves the choice to the server.

export function toNumber(text: string, scale = 1): number | undefined {
  return text === "" ? undefined : Number(text) * scale;
}

export function toText(value: number | undefined, scale = 1): string {
  return value === undefined ? "" : String(value / scale);
}

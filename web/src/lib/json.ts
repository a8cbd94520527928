import { isInteger, parse } from "lossless-json";

const toNumber = (text: string) =>
  isInteger(text) && !Number.isSafeInteger(Number(text)) ? text : Number(text);

/** Parses JSON, keeping as text any integer that a number would round, such as a long order id. */
export function parseExact(text: string): unknown {
  // The browser's own parser is many times faster, and exact up to fifteen digits.
  return /\d{16}/.test(text) ? parse(text, null, toNumber) : JSON.parse(text);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

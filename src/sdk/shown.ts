import { inspect } from "node:util";
import { cutShort } from "../model/text/cut-short.ts";

const MAX_LENGTH = 80;

/** A value that arrived where another was expected, short enough for a message. */
export function shown(value: unknown): string {
  if (typeof value === "function") return "a function";
  if (value instanceof Promise) return "a promise";
  const text =
    typeof value === "string"
      ? JSON.stringify(value.slice(0, MAX_LENGTH))
      : inspect(value, { depth: 1, maxArrayLength: 5, breakLength: Number.POSITIVE_INFINITY, compact: true });
  return cutShort(text, MAX_LENGTH);
}

import { UserError } from "../model/errors.ts";
import type { Json, JsonObject } from "../model/spec.ts";

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a JSON object that a person wrote. `subject` starts each message, and none quotes the text, which may be secret. */
export function parseJsonObject(text: string, subject: string): JsonObject {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const lines = text.slice(0, Number(position)).split("\n");
    const place = position === undefined ? "" : ` at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    throw new UserError(`${subject} is not valid JSON${place}. Write it like {"name": "value"}, with double quotes.`);
  }
  if (!isJsonObject(value)) throw new UserError(`${subject} must be a JSON object, like {"name": "value"}.`);
  const pending: [string, Json][] = [["", value]];
  for (const [key, part] of pending) {
    if (typeof part === "number" && Math.abs(part) > Number.MAX_SAFE_INTEGER) {
      throw new UserError(`${subject} has a number at "${key}" that is too large to keep exactly. Put it in quotes.`);
    }
    if (typeof part === "object" && part !== null) for (const entry of Object.entries(part)) pending.push(entry);
  }
  return value;
}

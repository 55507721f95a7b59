import { messageOf, UserError } from "../model/errors.ts";
import type { Json, JsonObject } from "../model/spec.ts";

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** What people write in JSON that is not JSON, by the text at the fault. */
const CAUSES: [RegExp, string][] = [
  [/^$/, "it ends too soon"],
  [/^['‘“]/, "text needs straight double quotes"],
  [/^[/#]/, "JSON has no comments"],
  [/^`/, "take out the Markdown fence"],
  [/^[}\]]/, "a comma is left over, or a value is missing"],
  [/^(NaN|Infinity|None|True|False)\b/, "the only bare words are true, false and null"],
  [/^\s/, "it has an odd space, or a line break or tab inside quotes"],
  [/^\w/, "names and text need double quotes"],
];

/** Whether the text could be the start of valid JSON. */
function startsWell(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch (error) {
    const message = messageOf(error);
    return (
      message.startsWith("Unexpected end") || /JSON at position (\d+)[^"]*$/.exec(message)?.[1] === `${text.length}`
    );
  }
}

/** The parser's own message quotes the text, and often has no position, so the fault is found by halving. */
function faultIn(text: string): string {
  if (text.trim() === "") return ": it is empty.";
  let good = 0;
  for (let bad = text.length + 1; bad - good > 1; ) {
    const middle = Math.floor((good + bad) / 2);
    if (startsWell(text.slice(0, middle))) good = middle;
    else bad = middle;
  }
  const lines = text.slice(0, good).split("\n");
  const cause = CAUSES.find(([pattern]) => pattern.test(text.slice(good)))?.[1];
  return ` at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}${cause ? `: ${cause}` : ""}.`;
}

/** Reads a JSON object that a person wrote. `subject` starts each message, and none quotes the text, which may be secret. */
export function parseJsonObject(text: string, subject: string): JsonObject {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    throw new UserError(`${subject} is not valid JSON${faultIn(text)} Write it like {"name": "value"}.`);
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

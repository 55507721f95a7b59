// Takes encoded values apart as text. Decoded, 16 MiB of small objects would take the scheduler 300 MB.
import type { EncodedValue } from "../model/values.ts";

const ESCAPED_OBJECT = '{"$":"object","v":';

/** The items of an array, or an object's keys and values by turns. */
export function* partsOf(encoded: EncodedValue): Generator<EncodedValue, undefined> {
  let [start, depth, quoted] = [1, 0, false];
  for (let at = 1; at < encoded.length - 1; at++) {
    const character = encoded[at];
    if (character === "\\") at++;
    else if (character === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (character === "[" || character === "{") depth++;
    else if (character === "]" || character === "}") depth--;
    else if (depth === 0 && (character === "," || character === ":")) {
      yield encoded.slice(start, at);
      start = at + 1;
    }
  }
  if (encoded.length > 2) yield encoded.slice(start, -1);
}

function* entriesOf(encoded: EncodedValue): Generator<(EncodedValue | undefined)[]> {
  if (encoded.startsWith(ESCAPED_OBJECT)) {
    for (const entry of partsOf(encoded.slice(ESCAPED_OBJECT.length, -1))) yield [...partsOf(entry)];
  } else if (encoded.startsWith("[")) {
    let index = 0;
    for (const item of partsOf(encoded)) yield [`"${index++}"`, item];
  } else if (encoded.startsWith("{") && !encoded.startsWith('{"$":')) {
    const parts = partsOf(encoded);
    for (const key of parts) yield [key, parts.next().value];
  }
}

function fieldOf(encoded: EncodedValue | undefined, key: string): EncodedValue | undefined {
  const wanted = JSON.stringify(key);
  for (const [name, value = ""] of entriesOf(encoded ?? "")) {
    // A copy, since a slice would keep the whole output alive.
    if (name === wanted) return Buffer.from(value).toString();
  }
  return undefined;
}

/** The field that `pick` named, or undefined when the value has none. */
export function pickEncoded(encoded: EncodedValue | undefined, path: readonly string[]): EncodedValue | undefined {
  return path.reduce(fieldOf, encoded);
}

import { messageOf } from "../model/errors.ts";
import { LIMIT_SETTINGS, type Limits } from "../model/limits.ts";
import { type EncodedValue, encodeValue } from "../model/values.ts";
import { FailTask } from "./endings.ts";

const count = (bytes: number): string => bytes.toLocaleString("en-US");

/** Encodes a value that a task hands on. A refusal is fatal, since another try would return the same. */
export function storable(value: unknown, name: string, { limits }: { limits: Limits }): EncodedValue {
  let encoded: EncodedValue;
  try {
    encoded = encodeValue(value, name);
  } catch (error) {
    throw new FailTask(messageOf(error));
  }
  const bytes = Buffer.byteLength(encoded);
  if (bytes <= limits.maxOutputBytes) return encoded;
  throw new FailTask(
    `${name} is ${count(bytes)} bytes, over the limit of ${count(limits.maxOutputBytes)} ` +
      `(${LIMIT_SETTINGS.maxOutputBytes}). Write the data to a file or a table, and return where it is.`,
  );
}

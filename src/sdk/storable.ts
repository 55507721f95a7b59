import { messageOf } from "../model/errors.ts";
import { LIMIT_SETTINGS, type Limits } from "../model/limits.ts";
import { type EncodedValue, encodeValue, TooLarge } from "../model/values.ts";
import { FailTask } from "./endings.ts";

/** A refusal gives the exact size of a value up to about this many times the limit. */
const MEASURED_UP_TO = 2;

const count = (bytes: number): string => bytes.toLocaleString("en-US");

/** Encodes a value that a task hands on. A refusal is fatal, since another try would return the same. */
export function storable(value: unknown, name: string, { limits }: { limits: Limits }): EncodedValue {
  const { maxOutputBytes } = limits;
  const tooLarge = (size: string): FailTask =>
    new FailTask(
      `${name} is ${size} bytes, over the limit of ${count(maxOutputBytes)} ` +
        `(${LIMIT_SETTINGS.maxOutputBytes}). Write the data to a file or a table, and return where it is.`,
    );
  let encoded: EncodedValue;
  try {
    encoded = encodeValue(value, name, MEASURED_UP_TO * maxOutputBytes);
  } catch (error) {
    if (error instanceof TooLarge) throw tooLarge(`more than ${count(MEASURED_UP_TO * maxOutputBytes)}`);
    throw new FailTask(messageOf(error));
  }
  const bytes = Buffer.byteLength(encoded);
  if (bytes > maxOutputBytes) throw tooLarge(count(bytes));
  return encoded;
}

import type { InstanceKey } from "../model/runs.ts";
import type { Json } from "../model/spec.ts";
import { decodeValue } from "../model/values.ts";
import type { Context } from "./context.ts";
import { maskerFor } from "./masking.ts";

function nearestJson(this: Record<string, unknown>, name: string, converted: unknown): unknown {
  // Before its own `toJSON`, which makes a list of numbers of a Buffer.
  const value = this[name];
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (value instanceof Map)
    return [...value.keys()].every((key) => typeof key === "string") ? Object.fromEntries(value) : [...value];
  if (value instanceof Set) return [...value];
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString("base64");
  if (ArrayBuffer.isView(value))
    return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64");
  return converted;
}

/** With what JSON lacks written as its nearest: text, an object, a list or base64. */
export function plainJson(output: unknown): Json {
  return JSON.parse(JSON.stringify(output ?? null, nearestJson));
}

/** An instance's output as plain JSON, with secrets masked. Undefined when it has none. */
export async function shownOutput(
  context: Context,
  { runKey, taskId, mapIndex }: InstanceKey,
): Promise<Json | undefined> {
  const [output] = await context.store.instances.outputs({ runKeys: [runKey], taskIds: [taskId], mapIndex });
  if (output === undefined) return undefined;
  const [run] = await context.store.runs.list({ keys: [runKey] });
  return maskerFor(context, run?.conf)(plainJson(decodeValue(output.value)));
}

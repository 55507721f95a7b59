import type { InstanceKey } from "../model/runs.ts";
import type { Json } from "../model/spec.ts";
import { decodeValue } from "../model/values.ts";
import type { Context } from "./context.ts";
import { maskerFor } from "./masking.ts";

function nearestJson(this: Record<string, unknown>, name: string, converted: unknown): unknown {
  // Before its own `toJSON`, which makes a list of numbers of a Buffer.
  const value = this[name];
  if (typeof value === "bigint") return String(value);
  if (value instanceof Map)
    return [...value.keys()].every((key) => typeof key === "string") ? Object.fromEntries(value) : [...value];
  if (value instanceof Set) return [...value];
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString("base64");
  if (ArrayBuffer.isView(value))
    return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64");
  return converted;
}

/** An instance's output as plain JSON, with secrets masked. Undefined when it has none. */
export async function shownOutput(
  context: Context,
  { runKey, taskId, mapIndex }: InstanceKey,
): Promise<Json | undefined> {
  const [output] = await context.store.instances.outputs({ runKeys: [runKey], taskIds: [taskId], mapIndex });
  if (output === undefined) return undefined;
  return maskerFor(context)(JSON.parse(JSON.stringify(decodeValue(output.value) ?? null, nearestJson)) as Json);
}

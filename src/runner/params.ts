import type { JsonObject } from "../model/spec.ts";
import type { TryRequest } from "../model/tries.ts";
import type { StandardSchema, Validation } from "../sdk/dag-options.ts";
import type { DagDefinition } from "../sdk/definition.ts";
import { FailTask } from "../sdk/endings.ts";

/** Each issue with the path of its field, on one line. Null for a value that passed. */
export function issuesOf(result: Validation<unknown>): string | null {
  if (result.issues === undefined) return null;
  const lines = result.issues.map(({ path = [], message }) => {
    const field = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
    return field === "" ? message : `${field}: ${message}`;
  });
  return lines.join("; ");
}

/** Null where the schema's library cannot give one. */
export function jsonSchemaOf(schema: StandardSchema): JsonObject | null {
  const { jsonSchema } = schema["~standard"] as { jsonSchema?: { input(options: object): unknown } };
  try {
    const options = { target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } };
    return jsonSchema === undefined ? null : JSON.parse(JSON.stringify(jsonSchema.input(options)));
  } catch {
    return null;
  }
}

const latest = new WeakMap<DagDefinition, { run: string; value: unknown }>();

/** The run's params. A process validates them once for all the tries of that run that it gets in a row. */
export async function paramsOf(dag: DagDefinition, schema: StandardSchema, request: TryRequest): Promise<unknown> {
  const run = `${request.runKey} ${JSON.stringify(request.conf)}`;
  const known = latest.get(dag);
  if (known?.run === run) return known.value;
  const result = await schema["~standard"].validate(request.conf ?? {});
  if (result.issues !== undefined) {
    throw new FailTask(`The run's conf does not fit the params of DAG "${dag.id}": ${issuesOf(result)}`);
  }
  latest.set(dag, { run, value: result.value });
  return result.value;
}

/** So that a try which changes its params does not change the next one's. Instances of other classes are shared. */
export function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (value instanceof Date) return new Date(value);
  if (value instanceof Set) return new Set([...value].map(copyOf));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, copyOf(item)]));
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(item)]));
}

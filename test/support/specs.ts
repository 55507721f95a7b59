import { createHash } from "node:crypto";
import { DAG_DEFAULTS, TASK_DEFAULTS } from "../../src/model/defaults.ts";
import type { DagSpec, ListenerEvent, TaskSpec } from "../../src/model/spec.ts";
import type { Store } from "../../src/model/store.ts";
import type { TryOutcome } from "../../src/model/tries.ts";
import { encodeValue } from "../../src/model/values.ts";

export const DAY = 86_400_000;
export const time = (text: string) => Date.parse(text.length === 10 ? text : `${text}Z`);

export const ok = (value?: unknown): TryOutcome => ({
  kind: "success",
  output: value === undefined ? undefined : encodeValue(value),
});
export const error = { name: "Error", message: "boom", stack: null, place: null };
export const fail: TryOutcome = { kind: "failed", error };

/** A daily DAG named `d`. Each task is its options, or just its upstreams. */
export function dagSpec(tasks: Record<string, Partial<TaskSpec> | string[]>, options: Partial<DagSpec> = {}): DagSpec {
  return {
    ...DAG_DEFAULTS,
    id: "d",
    schedule: { kind: "cron", expression: "0 0 * * *" },
    ...options,
    tasks: Object.entries(tasks).map(([id, task]) => ({
      ...TASK_DEFAULTS,
      id,
      ...(Array.isArray(task) ? { upstream: task } : task),
    })),
  };
}

export interface SaveOptions {
  listeners?: ListenerEvent[][];
  paused?: boolean;
  stale?: boolean;
}

/** Stores a DAG as the loader would, with no code. Returns its version. */
export async function saveDag(store: Store, spec: DagSpec, loadedAt: number, options: SaveOptions = {}) {
  const { listeners = [], paused = false, stale = false } = options;
  const hash = createHash("sha256").update(JSON.stringify(spec)).digest("hex");
  const { id, schedule, timezone, tags, description } = spec;
  const file = `${id}.ts`;
  await store.catalog.save({
    bundles: [{ hash, file, code: "", sources: {} }],
    versions: [{ id: hash, bundle: hash, spec }],
    files: [{ path: file, fingerprint: "", bundle: hash, listeners, problems: [], loadedAt }],
    removedFiles: [],
    dags: [{ dagId: id, file, version: hash, schedule, timezone, tags, description, stale, loadedAt, paused }],
  });
  return hash;
}

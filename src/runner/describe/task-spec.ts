import { TASK_DEFAULTS } from "../../model/defaults.ts";
import { type OutputRef, type SensorSpec, TASK_CALLBACK_OPTIONS, type TaskSpec } from "../../model/spec.ts";
import { DAY_MS, MINUTE_MS } from "../../model/time/duration.ts";
import { mappingOf, outputOf, type TaskDefinition } from "../../sdk/definition.ts";
import type { CheckedTask } from "../../sdk/schema/task-schema.ts";
import { graphOf } from "../dag-graph.ts";
import { readBranch } from "./read-branch.ts";

/** Leaves out what is undefined, so that it overrides nothing. */
export function defined<T extends object>(values: T): { [K in keyof T]?: Exclude<T[K], undefined> } {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as never;
}

/** Keeps the events that have a callback. */
export function callbackCounts(counts: Record<string, number | undefined>): Record<string, number> {
  return Object.fromEntries(Object.entries(counts).flatMap(([event, count]) => (count ? [[event, count]] : [])));
}

/** For a handle that has been checked. */
export function outputRef(handle: unknown): OutputRef {
  const { task, path } = outputOf(handle) as NonNullable<ReturnType<typeof outputOf>>;
  return { taskId: task.id, path };
}

const numberFor = (given: boolean | number | undefined, ifTrue: number, ifFalse: number): number | undefined =>
  typeof given === "boolean" ? (given ? ifTrue : ifFalse) : given;

function sensorSpec({ pokeInterval = MINUTE_MS, timeout = 7 * DAY_MS, softFail = false }: CheckedTask): SensorSpec {
  return { pokeIntervalMs: pokeInterval, timeoutMs: timeout, softFail };
}

/** `options` have been checked, and hold what the task inherits. */
export function taskSpec(task: TaskDefinition, options: CheckedTask): TaskSpec {
  const upstream = [...graphOf(task.dag).upstreamOf(task)];
  const inputs = Object.entries(task.options.inputs ?? {}).map(([name, handle]) => [name, outputRef(handle)]);
  const counts = Object.entries(TASK_CALLBACK_OPTIONS).map(([event, option]) => [event, options[option]]);
  const isTeardown = task.kind === "teardown";
  return {
    id: task.id,
    ...TASK_DEFAULTS,
    kind: task.kind,
    operator: task.operator,
    upstream: upstream.map(({ id }) => id),
    inputs: Object.fromEntries(inputs),
    group: task.group?.id ?? null,
    mapping: mappingOf(task),
    callbacks: callbackCounts(Object.fromEntries(counts)),
    setups: isTeardown ? upstream.filter(({ kind }) => kind === "setup").map(({ id }) => id) : [],
    sensor: task.kind === "sensor" ? sensorSpec(options) : null,
    ...defined({
      branch: task.kind === "branch" ? readBranch(task) : undefined,
      triggerRule: isTeardown ? ("all_done_setup_success" as const) : options.triggerRule,
      retries: options.retries,
      retryDelayMs: options.retryDelay,
      retryBackoff: numberFor(options.retryExponentialBackoff, 2, 1),
      // The default cap is on backoff, and must not shorten a wait that was asked for.
      maxRetryDelayMs: options.maxRetryDelay ?? Math.max(TASK_DEFAULTS.maxRetryDelayMs, options.retryDelay ?? 0),
      retryJitter: numberFor(options.retryJitter, 0.5, 0),
      retryPolicy: options.retryPolicy,
      maxLostReruns: options.maxLostReruns ?? (options.idempotent === false ? 0 : undefined),
      executionTimeoutMs: options.executionTimeout,
      dependsOnPast: options.waitForDownstream || options.dependsOnPast,
      waitForDownstream: options.waitForDownstream,
      taskCatchup: options.taskCatchup,
      allowFailure: options.allowFailure,
      idempotent: options.idempotent,
      pool: options.pool,
      poolSlots: options.poolSlots,
      priorityWeight: options.priorityWeight,
      maxActiveTisPerDag: options.maxActiveTisPerDag,
      queue: options.queue,
      executor: options.executor,
      pod: options.pod,
      outlets: options.outlets && [...new Set(options.outlets.map(({ asset }) => asset))],
      ignoreDownstreamTriggerRules: options.ignoreDownstreamTriggerRules,
      ignoreFindings: options.ignoreFindings,
      doc: options.doc,
    }),
  };
}

import type { ExecutorName, JsonObject, Place, TaskSpec } from "./spec.ts";
import type { FinalState, RunState, TaskState } from "./states.ts";
import type { Interval } from "./timetable.ts";

export type RunType = "scheduled" | "manual" | "backfill" | "asset_triggered";

/** Why a run was told to stop. A clear lifts it. */
export interface Halt {
  cause: "timeout" | "mark";
  state: "success" | "failed";
  /** Follows the words "the run". */
  reason: string;
  /** Its cleanups' time counts from here. Null while a pause, or the lack of a scheduler, keeps them from starting. */
  at: number | null;
}

/** How a finished run's task instances ended. */
export interface RunTotals extends Record<FinalState, number> {
  /** Data checks of severity `warn` that did not pass. */
  warnings: number;
  /** Marks since it ended. They leave its `endDate` as it was, so only this shows that it has changed. */
  marks?: number;
}

export interface RunRecord {
  /** Given by the engine. It rises with creation and is never used twice. */
  key: number;
  dagId: string;
  runId: string;
  type: RunType;
  /** False for an interval's own run, of which a DAG has one per logical date. Rules across runs ignore side runs. */
  side: boolean;
  state: RunState;
  reason: string | null;
  logicalDate: number;
  intervalStart: number;
  intervalEnd: number;
  runAfter: number;
  version: string;
  conf: JsonObject | null;
  backfillId: number | null;
  /** Triggered by a person while its DAG was paused, so the pause does not hold it. */
  forced: boolean;
  halt: Halt | null;
  /** The asset events that caused it have ids after the first, up to the second. */
  assetEvents: [number, number] | null;
  triggeredBy: string;
  clearNumber: number;
  totals: RunTotals | null;
  queuedAt: number;
  startDate: number | null;
  /** Its first try since it was made or cleared: `dagrunTimeout` counts from here. */
  firstTryAt: number | null;
  /** Null while the engine has work left in it. A run that was marked failed has its state before its end. */
  endDate: number | null;
}

export interface InstanceKey {
  runKey: number;
  taskId: string;
  /** -1 for a task that is not mapped, or has not expanded. */
  mapIndex: number;
}

export interface TryKey extends InstanceKey {
  tryNumber: number;
}

export interface TaskError {
  name: string;
  message: string;
  /** Points at the user's source, with its causes. */
  stack: string | null;
  /** The innermost frame in the user's files. */
  place: Place | null;
}

export interface CheckResult {
  name: string;
  ok: boolean;
  value: number | string | boolean | null;
}

/** What a try says about itself while it runs. */
export interface TryNotes {
  rendered?: Record<string, string>;
  checks?: CheckResult[];
  /** Set by a `warn` check that did not pass. */
  warning?: string;
  /** A mapped instance's readable name. */
  label?: string;
}

/** What ended an instance, in a form that `why` can follow. `taskId` is the task that caused it. */
export type Cause =
  | { kind: "rule" | "branch" | "short_circuit" | "setup" | "map_source"; taskId: string }
  | { kind: "error" | "policy" | "timeout" | "sensor_timeout" | "lost" | "thrown" | "run_halt" | "mark" };

/** The facts of one try. The next try starts with none. */
export interface TryReport extends TryNotes {
  error?: TaskError;
  retryReason?: string;
  cause?: Cause;
  /** What a task with `taskCatchup` was asked to cover. */
  window?: Interval;
  worker?: string;
  /** A branch's chosen tasks, or whether a short-circuit lets its downstream go on. */
  choice?: string[] | boolean;
}

/** The engine's accounts for an instance. A clear drops all but `onceEpoch`. */
export interface Ledger {
  retriesUsed?: number;
  lostReruns?: number;
  /** Within the current try. */
  reschedules?: number;
  /** Those of them that its retry policy granted. A sensor's pokes do not use up `maxReschedules`. */
  policyReschedules?: number;
  /** A sensor's timeout counts from here. */
  firstPokeAt?: number;
  /** How often `--reset-once` has renewed its idempotency key. */
  onceEpoch?: number;
  /** The number of the last try that was copied to the history. */
  keptTry?: number;
  /** Where its live try was sent, unless that is the local executor. */
  executor?: ExecutorName;
  /** What its live try holds slots as, if its run has moved to other code since that started. */
  heldAs?: Pick<TaskSpec, "pool" | "poolSlots" | "maxActiveTisPerDag">;
  /** Its try is being stopped, and this is what it becomes once the process is gone. */
  afterStop?: { state: TaskState; reason: string; cause?: Cause };
}

/** One try. The latest is held by its instance, and the earlier ones are kept as history. */
export interface TryRecord extends TryKey {
  state: TaskState;
  reason: string | null;
  queuedAt: number | null;
  startDate: number | null;
  endDate: number | null;
  report: TryReport | null;
}

/** A task in a run. Every task of a run's version has one from the start; `tryNumber` is 0 before the first try. */
export interface InstanceRecord extends TryRecord {
  /** Set exactly while a try is live. */
  token: string | null;
  /** When a retry or a reschedule is due. */
  dueAt: number | null;
  ledger: Ledger | null;
}

export function newInstance(runKey: number, taskId: string, mapIndex: number): InstanceRecord {
  return {
    runKey,
    taskId,
    mapIndex,
    tryNumber: 0,
    state: "none",
    reason: null,
    queuedAt: null,
    startDate: null,
    endDate: null,
    report: null,
    token: null,
    dueAt: null,
    ledger: null,
  };
}

/** `load`, or `load[3]`. */
export function instanceName({ taskId, mapIndex }: Pick<InstanceKey, "taskId" | "mapIndex">): string {
  return mapIndex < 0 ? taskId : `${taskId}[${mapIndex}]`;
}

/** As Airflow writes times: `2026-03-09T06:00:00+00:00`. */
export function isoTime(time: number): string {
  return new Date(time).toISOString().replace(/(\.000)?Z$/, "+00:00");
}

export function runIdFor(type: RunType, time: number): string {
  return `${type}__${isoTime(time)}`;
}

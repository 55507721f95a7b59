import type { CheckResult, TaskError } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import type { RunState, TaskState } from "../model/states.ts";
import type { Duration } from "../model/time/duration.ts";
import type { CallbackContext, Listener } from "../sdk/callbacks.ts";
import type { DataInterval } from "../sdk/context.ts";
import type { AnyGroup, AnyOutput, AnyTask } from "../sdk/handles.ts";

/** What one try does, or one poke of a sensor. Errors pass through the task's real retry policy. */
export type Step =
  | "success"
  | "fail"
  /** Fails with no retry, as `FailTask` does. */
  | "fatal"
  | "skip"
  /** A sensor finds nothing. */
  | "not_ready"
  /** Never ends, so a timeout has to. */
  | "hang"
  /** Its worker goes away. */
  | "lost"
  /** The task's own body runs. */
  | "real"
  | Error
  /** Returns `output` or throws `error`, after `takes` of virtual time. With neither, it does as an unscripted task. */
  | { output?: unknown; error?: unknown; takes?: Duration };

/** Which try a script is asked about. */
export interface ScriptedTry {
  ds: string;
  logicalDate: Date;
  mapIndex: number;
  tryNumber: number;
  reschedules: number;
}

/** A step for every try; a list, whose last step repeats; or a function, whose `undefined` leaves a try unscripted. */
export type Script = Step | readonly Step[] | ((attempt: ScriptedTry) => Step | undefined);

export interface SimulateOptions {
  /** By task id, or `load[2]` for one mapped instance. */
  tries?: Record<string, Script>;
  /** With `false`, tasks that are not scripted just succeed. Default `true`. */
  bodies?: boolean;
  /** With `false`, callbacks are listed but not called. Notifiers never send. Default `true`. */
  callbacks?: boolean;
  listeners?: readonly Listener[];
  conf?: JsonObject;
  /** All that tasks see: neither the store nor the environment is read. */
  variables?: Record<string, string>;
  /** Each a URI, or Airflow's fields: `{ conn_type, host, login, ... }`. */
  connections?: Record<string, string | JsonObject>;
  /** Slots by name. A pool that is left out has no limit. */
  pools?: Record<string, number>;
}

export interface OneDate {
  /** The logical date. By default, that of the latest complete interval. */
  date?: string | Date;
}

/** Logical dates, both included. */
export interface DateRange {
  start: string | Date;
  end: string | Date;
}

export interface ClearOptions {
  /** All if left out. */
  tasks?: readonly (string | AnyTask | AnyGroup)[];
  upstream?: boolean;
  downstream?: boolean;
  onlyFailed?: boolean;
  resetOnce?: boolean;
}

/** Its times are virtual. */
export interface SimulatedTry {
  state: TaskState;
  tryNumber: number;
  reason: string | null;
  retryReason: string | null;
  error: TaskError | null;
  startDate: Date | null;
  endDate: Date | null;
}

/** A mapped task has the state that sums its `instances` up, and their outputs as an array. */
export interface SimulatedTask<Output = unknown> extends SimulatedTry {
  output: Output | undefined;
  /** Oldest first, the latest included. */
  tries: SimulatedTry[];
  /** By map index. Empty for a task that has not expanded. */
  instances: SimulatedTask[];
  checks: CheckResult[];
  rendered: Record<string, string>;
  sinceLastSuccess: DataInterval | null;
  /** What `ctx.log` and the built-in kinds wrote, in all tries. */
  log: string;
}

export interface FiredCallback extends Pick<CallbackContext, "event" | "subject" | "state" | "reason"> {
  taskId: string | null;
  mapIndex: number | null;
  tryNumber: number | null;
  /** The notifiers that would have sent a message, such as `slack`. */
  notifiers: string[];
  /** What the callback itself threw. */
  threw: string | null;
}

/** A run of another DAG that `triggerDag` asked for. It is not made, and counts as a success. */
export interface TriggeredRun {
  dagId: string;
  conf: JsonObject | null;
  logicalDate: Date | null;
}

type OutputOf<Handle> = Handle extends AnyOutput<infer T, infer M> ? (M extends null ? T : (T | undefined)[]) : never;

export interface SimulatedRun {
  runId: string;
  ds: string;
  logicalDate: Date;
  dataInterval: DataInterval;
  /** `running` or `queued` for a run that is blocked. */
  state: RunState;
  reason: string | null;
  startDate: Date | null;
  endDate: Date | null;
  tasks: Record<string, SimulatedTask>;
  /** In the order in which they fired. */
  callbacks: FiredCallback[];
  triggered: TriggeredRun[];
  /** Like `tasks[id]`, with the type of the task's output. */
  task<Handle extends AnyTask>(handle: Handle): SimulatedTask<OutputOf<Handle>>;
  /** What `millrace why` says of the run, or of one of its tasks, as things stand now. */
  why(task?: string | AnyTask): Promise<string>;
  /** Clears tasks of this run, lets all that follows happen, and gives the run as it is then. */
  clear(options?: ClearOptions): Promise<SimulatedRun>;
}

/** Oldest first. */
export interface SimulatedRuns extends ReadonlyArray<SimulatedRun> {
  /** Clears tasks in all runs, or in those from `start` to `end`, and gives all runs as they are afterwards. */
  clear(options?: ClearOptions & Partial<DateRange>): Promise<SimulatedRuns>;
}

import type { ConnectionRecord } from "../model/records.ts";
import type { RunType } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import type { RunState, TaskState } from "../model/states.ts";

/** A span of time. It includes `start` and leaves out `end`. */
export interface DataInterval {
  start: Date;
  end: Date;
}

/** Writes to the log with a time and a level. The arguments are those of `console.log`. */
export type Logger = Record<"debug" | "info" | "warn" | "error", (...parts: unknown[]) => void>;

/** A stored connection: host, port, login, password and the rest. */
export type Connection = ConnectionRecord;

/** The run that a task or a callback belongs to. */
export interface RunContext {
  readonly dagId: string;
  readonly runId: string;
  /** The start of the data interval. */
  readonly logicalDate: Date;
  /** The span of data that this run is for. */
  readonly dataInterval: DataInterval;
  /** The logical date as `YYYY-MM-DD`, in the DAG's zone. */
  readonly ds: string;
  /** Aborted on a timeout, a clear, a mark or a shutdown. Pass it to `fetch` and anything else that waits. */
  readonly signal: AbortSignal;
  /** Writes to the log. `console`, stdout and stderr end up there too. */
  readonly log: Logger;
  /** A variable's text. Without a default, a missing variable is an error. */
  readonly variable: <D = never>(key: string, options?: { default: D }) => Promise<string | D>;
  /** A connection. A missing one is an error. */
  readonly connection: (connId: string) => Promise<Connection>;
}

/** A task's instance in an earlier run. */
export interface PreviousInstance {
  taskId: string;
  state: TaskState;
  tryNumber: number;
  startDate: Date | null;
  endDate: Date | null;
  /** What it returned, under the code of that time. */
  output: unknown;
  run: { runId: string; state: RunState; logicalDate: Date; dataInterval: DataInterval; ds: string };
}

/** An update of an asset. */
export interface AssetEvent {
  asset: string;
  timestamp: Date;
  extra: JsonObject | null;
  /** The task whose success it was. Null for an event posted from outside. */
  source: { dagId: string; runId: string; taskId: string; mapIndex: number } | null;
}

/** What a task's body is called with. */
export interface TaskContext<Params = unknown, Values = unknown, Item = unknown> extends RunContext {
  readonly taskId: string;
  /** The position of `item` in its list, or -1 for a task that is not mapped. */
  readonly mapIndex: number;
  /** Starts at 1, and keeps counting across clears. */
  readonly tryNumber: number;
  /** How often this try has been rescheduled, or has poked in vain. */
  readonly reschedules: number;
  /** What made the run. */
  readonly runType: RunType;
  /** The run's conf, as the DAG's `params` schema returns it. With no schema, the conf itself. */
  readonly params: Params;
  /** The outputs named in the `inputs` option. */
  readonly inputs: Values;
  /** This instance's item, in a mapped task or group. */
  readonly item: Item;
  /** The state of each direct upstream when this try started, by task id. */
  readonly upstream: Readonly<Record<string, TaskState>>;
  /** The same for every try of this instance, clears included, until `tasks clear --reset-once`. */
  readonly idempotencyKey: string;
  /**
   * Runs `effect` unless an earlier try of this instance finished it, and resolves to its first result.
   * A crash between its end and the record of that can still repeat it: pass `idempotencyKey` where you can.
   */
  readonly once: <T>(key: string, effect: () => T) => Promise<Awaited<T>>;
  /** The latest instance of this task, or of `taskId`, in an earlier run; with `state`, the latest in that state. */
  readonly previous: (query?: { state?: TaskState; taskId?: string }) => Promise<PreviousInstance | null>;
  /** The asset events that caused this run, oldest first. */
  readonly triggeringAssetEvents: () => Promise<AssetEvent[]>;
}

/** The context of a task with `taskCatchup: true`. */
export interface CatchupContext<Params = unknown, Values = unknown, Item = unknown>
  extends TaskContext<Params, Values, Item> {
  /** From the end of the last interval in which this task succeeded to the end of this one. */
  readonly sinceLastSuccess: DataInterval;
}

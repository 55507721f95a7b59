import type { CheckResult, TaskError } from "../model/runs.ts";
import type { DagCallbackEvent, ListenerEvent, TaskCallbackEvent } from "../model/spec.ts";
import type { RunState, TaskState } from "../model/states.ts";
import type { RunContext } from "./context.ts";
import { withDefinition } from "./definition.ts";
import { callerOf } from "./site.ts";

/** What a callback or listener is called with. For a failed run, the task's fields are those of its first failure. */
export interface CallbackContext extends RunContext {
  /** Why it is called. */
  readonly event: TaskCallbackEvent | DagCallbackEvent | ListenerEvent;
  /** Whether `state` is a task's or a run's. */
  readonly subject: "task" | "run";
  readonly state: TaskState | RunState;
  /** Why it is in that state. */
  readonly reason: string | null;
  readonly taskId: string | null;
  readonly mapIndex: number | null;
  readonly tryNumber: number | null;
  readonly error: TaskError | null;
  /** The results of a `check` task. */
  readonly checks: CheckResult[] | null;
  /** The log's page in the web UI, or the run's. */
  readonly logUrl: string;
  /** The same for every attempt at this call, so that a receiver can drop a repeat. */
  readonly deliveryId: string;
}

/** Runs on a worker after the change is stored, at least once. If it throws it is tried again; no state changes. */
export type Callback = (context: CallbackContext) => unknown;

/** One callback or several. */
export type Callbacks = Callback | readonly Callback[];

/** A callback for each event of interest. */
export type Listener = Partial<Record<ListenerEvent, Callback>>;

/** Hears the events of every DAG. Export it from any file in the DAG folder. */
export function listener(callbacks: Listener): Listener {
  return withDefinition({ ...callbacks }, { type: "listener", listener: callbacks, site: callerOf(listener) });
}

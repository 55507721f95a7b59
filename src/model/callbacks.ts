import type { CheckResult, TaskError, TryKey } from "./runs.ts";
import type { DagCallbackEvent, ListenerEvent, TaskCallbackEvent } from "./spec.ts";
import type { RunState, TaskState } from "./states.ts";

/** Which function of a bundle to call. `index` is its position in the option's list, or among the file's listeners. */
export type CallbackTarget =
  | { kind: "task"; taskId: string; event: TaskCallbackEvent; index: number }
  | { kind: "dag"; event: DagCallbackEvent; index: number }
  | { kind: "listener"; event: ListenerEvent; index: number };

/** What a callback is told. The task's fields are null for a run, but for the first failed task of one that failed. */
export interface CallbackFacts {
  dagId: string;
  runId: string;
  logicalDate: number;
  intervalStart: number;
  intervalEnd: number;
  /** The DAG's zone, for `ds`: a listener's file does not hold the DAG. */
  timezone: string;
  state: TaskState | RunState;
  reason: string | null;
  taskId: string | null;
  mapIndex: number | null;
  tryNumber: number | null;
  error: TaskError | null;
  checks: CheckResult[] | null;
  /** The log's page in the UI, or the run's. */
  logUrl: string;
}

/** An entry of the outbox: written in the commit that causes it, and delivered at least once. */
export interface CallbackRecord {
  id: number;
  runKey: number;
  bundle: string;
  target: CallbackTarget;
  facts: CallbackFacts;
  /** `dropped` is a deadline that its run met. */
  state: "pending" | "done" | "failed" | "dropped";
  attempts: number;
  dueAt: number;
  error: string | null;
}

/** Where a callback's output is kept. No task has an empty id. */
export function callbackLogKey({ runKey, id }: Pick<CallbackRecord, "runKey" | "id">): TryKey {
  return { runKey, taskId: "", mapIndex: -1, tryNumber: id };
}

/** The UI's page for a run, or for one of its cells. `baseUrl` has no slash at its end. */
export function pageUrl(baseUrl: string, dagId: string, runId: string, taskId?: string, mapIndex = -1): string {
  const run = `${baseUrl}/dags/${encodeURIComponent(dagId)}/runs/${encodeURIComponent(runId)}`;
  if (taskId === undefined) return run;
  return `${run}/tasks/${encodeURIComponent(taskId)}${mapIndex < 0 ? "" : `?map_index=${mapIndex}`}`;
}

import type { AssetEventRecord, ConnectionRecord } from "./records.ts";
import type { InstanceKey, InstanceRecord, RunRecord } from "./runs.ts";
import type { JsonObject } from "./spec.ts";
import type { RunState, TaskState } from "./states.ts";
import type { EncodedValue } from "./values.ts";

export interface PreviousQuery {
  dagId: string;
  taskId: string;
  mapIndex: number;
  /** A logical date, which is itself left out. */
  before: number;
  state?: TaskState;
}

export interface TriggerQuery {
  /** Asking again with the same id gives the same run. */
  commandId: string;
  dagId: string;
  actor: string;
  logicalDate?: number;
  runId?: string;
  conf?: JsonObject;
}

/** A run by its id, or the one whose interval is at a logical date; with `taskId`, that task in it. */
export type StateQuery = { dagId: string; taskId?: string } & ({ runId: string } | { logicalDate: number });

/** What a task's process may ask of Millrace. Arguments and answers are JSON, since they cross a pipe. */
export interface TaskServices {
  variable(key: string): Promise<string | null>;
  connection(connId: string): Promise<ConnectionRecord | null>;
  /** The latest earlier instance, leaving out side runs. */
  previous(
    query: PreviousQuery,
  ): Promise<{ run: RunRecord; instance: InstanceRecord; output: EncodedValue | null } | null>;
  /** The latest earlier run that succeeded, leaving out side runs. */
  previousSuccessfulRun(query: { dagId: string; before: number }): Promise<RunRecord | null>;
  /** A task's output in this run; an array by index for a mapped one. */
  output(query: { runKey: number; taskId: string }): Promise<EncodedValue | null>;
  assetEvents(query: { dagId: string; range: [number, number] }): Promise<AssetEventRecord[]>;
  onceResult(query: InstanceKey & { key: string }): Promise<EncodedValue | null>;
  /** Durable when it resolves. */
  rememberOnce(entry: InstanceKey & { key: string; result: EncodedValue }): Promise<null>;
  /** `created` is false where that interval or id had a run already. */
  triggerRun(query: TriggerQuery): Promise<{ runId: string; created: boolean }>;
  /** Null while there is no such run. Refuses a DAG or task that does not exist. */
  stateOf(query: StateQuery): Promise<{ state: TaskState | RunState; reason: string | null } | null>;
}

import type { UserErrorCode } from "./errors.ts";
import type { AssetEventRecord, BackfillRecord, BackfillRequest, PoolRecord } from "./records.ts";
import type { RunRecord } from "./runs.ts";
import type { JsonObject } from "./spec.ts";
import type { TaskState } from "./states.ts";
import type { Tick } from "./timetable.ts";

export interface RunRequest {
  tick: Tick;
  side: boolean;
  /** Made from the logical date, or for a side run from the time, when left out. */
  runId?: string;
}

/** Which instances a clear or a mark means. */
export interface Selection {
  dagId: string;
  /** Left out for all. With `mapIndex`, only that instance. */
  tasks?: { taskId: string; mapIndex?: number }[];
  /** Runs by id, or by logical date with both ends included. With neither, all runs. */
  runIds?: string[];
  from?: number;
  to?: number;
  upstream?: boolean;
  downstream?: boolean;
  past?: boolean;
  future?: boolean;
}

export interface ClearRequest extends Selection {
  onlyFailed?: boolean;
  onlyRunning?: boolean;
  resetOnce?: boolean;
}

export interface MarkRequest extends Selection {
  state: "success" | "failed" | "skipped";
}

export interface PlannedRun extends Pick<RunRecord, "key" | "runId" | "logicalDate"> {
  /** With their states before the change. */
  instances: { taskId: string; mapIndex: number; state: TaskState }[];
}

export type WarningCode = "cannot_recover" | "not_idempotent" | "once" | "after_teardown" | "paused" | "covers_window";

/** What a clear or a mark would change, or did. */
export interface Plan {
  /** Oldest first, and only those with an instance selected. */
  runs: PlannedRun[];
  warnings: { code: WarningCode; message: string }[];
  /** Why nothing is selected, when nothing is. */
  emptyBecause: string | null;
}

/** Each change that only the engine may make: its fields, and its result. */
interface CommandTable {
  /**
   * A run that exists already (same id, or same interval) is returned as it is. `watch` as in the command of that name.
   * A pause holds a run that is made `byTask`, but not one that a person asks for.
   */
  create_runs: [
    { dagId: string; runs: RunRequest[]; conf: JsonObject | null; watch: boolean; byTask?: boolean },
    { key: number; runId: string; created: boolean }[],
  ];
  /** Asks a temporary host to run these too, and a backfill's runs as it makes them. */
  watch: [{ runKeys: number[]; backfillIds: number[] }, null];
  clear: [ClearRequest, Plan];
  mark_tasks: [MarkRequest, Plan];
  mark_run: [{ dagId: string; runId: string; state: "success" | "failed" }, null];
  pause: [{ dagId: string; paused: boolean }, null];
  /** Both refuse while a try is live. */
  delete_run: [{ dagId: string; runId: string }, null];
  delete_dag: [{ dagId: string }, null];
  /** For `db clean`: removes all of these runs, or none (false) if one is active or did not end before `before`. */
  clean_runs: [{ runKeys: number[]; before: number }, boolean];
  create_backfill: [BackfillRequest, BackfillRecord];
  steer_backfill: [{ id: number; action: "pause" | "resume" | "cancel" }, BackfillRecord];
  set_pools: [{ pools: PoolRecord[] }, null];
  delete_pool: [{ name: string }, null];
  post_asset_event: [{ asset: string; extra: JsonObject | null }, AssetEventRecord];
  /** The loader has stored new code. */
  reload: [Record<never, never>, null];
  /** Asks a temporary host to drain and give up the lock. False from a host that stays. */
  hand_over: [Record<never, never>, boolean];
}

export type CommandType = keyof CommandTable;
export type Command<T extends CommandType = CommandType> = { [K in T]: { type: K } & CommandTable[K][0] }[T];
export type CommandResult<T extends CommandType> = CommandTable[T][1];

/** Sending the same `id` again changes nothing, and gets the first reply. */
export interface CommandEnvelope {
  id: string;
  actor: string;
  command: Command;
}

export type CommandReply = { result: unknown } | { error: { code: UserErrorCode | "internal"; message: string } };

import type { CallbackRecord } from "./callbacks.ts";
import type { DagRecord } from "./catalog.ts";
import type { Finding } from "./findings.ts";
import type { BackfillRecord } from "./records.ts";
import type { InstanceRecord, RunRecord, TryRecord } from "./runs.ts";
import type { DagSpec, Json, LoadProblem, TaskSpec } from "./spec.ts";
import type { RunState, TaskState } from "./states.ts";
import type { Leader } from "./store.ts";

/** A run without the fields that can be large or are the engine's own. */
export type RunSummary = Omit<RunRecord, "conf" | "halt" | "assetEvents" | "firstTryAt">;

export type RecentRun = Pick<RunRecord, "runId" | "state" | "logicalDate" | "startDate" | "endDate" | "totals">;

export interface DagOverview extends Omit<DagRecord, "assetCursor" | "lastScheduled"> {
  /** The schedule in a few words, such as `0 6 * * *` or `every 90m`. */
  scheduleText: string;
  /** Up to 14, oldest first. */
  recentRuns: RecentRun[];
  /** Its file no longer loads, so it runs its last good version. */
  broken: boolean;
}

/** Something that needs a person, with the run and the task to look at. */
export interface Concern {
  dagId: string;
  /** Null when the run is due but has not been made. */
  runId: string | null;
  logicalDate: number;
  taskId: string | null;
  mapIndex: number;
  since: number;
  reason: string;
}

export interface SchedulerHealth {
  /** Some process schedules everything. */
  healthy: boolean;
  leader: Leader | null;
  /** Such as commits that fail. Known only to the web server of the scheduler itself. */
  trouble: string | null;
}

export type FailedCallback = Pick<CallbackRecord, "id" | "target" | "attempts" | "dueAt" | "error"> &
  Pick<CallbackRecord["facts"], "dagId" | "runId" | "taskId" | "mapIndex">;

/** Each list of concerns holds at most 50. */
export interface Home {
  now: number;
  scheduler: SchedulerHealth;
  /** Each DAG whose latest finished run failed, and unfinished runs in which a task has failed. */
  failing: Concern[];
  /** Runs that are past their deadline, and runs that the schedule should have made by now. */
  late: Concern[];
  /** Unfinished runs that are held by a pause, or in which nothing is running or due. */
  blocked: Concern[];
  dags: DagOverview[];
  importErrors: LoadProblem[];
  failedCallbacks: FailedCallback[];
}

export interface DagStructure {
  dag: Omit<DagOverview, "recentRuns">;
  /** The version that `spec` is from; `dag.version` is the newest. */
  version: string;
  /** A mapping over a literal list has no items here. */
  spec: DagSpec;
  importErrors: LoadProblem[];
  /** What `millrace check` says of `spec`. */
  findings: Finding[];
}

export interface GridRun extends RunSummary {
  /** One character for each of `taskIds`: an index into `states` in base 36, or `.` where the run lacks the task. */
  cells: string;
  /** Instances by state, for each task that has expanded. Its cell holds the state that sums them up. */
  mapped: Record<string, Partial<Record<TaskState, number>>>;
  /** For each mapped task that was asked for in `unfold`: its first 50 instances, written as `cells` is. */
  indexes: Record<string, string>;
  /** Tasks with a `warn` check that did not pass. */
  warned: string[];
}

export interface Grid {
  /** How many runs match, in all windows. */
  total: number;
  /** How many of them are newer than this window. */
  offset: number;
  states: readonly TaskState[];
  /** The newest version's tasks in their order, then those that only this window's runs have. */
  taskIds: string[];
  /** Newest first. */
  runs: GridRun[];
}

/** A try without its report. */
export interface TryRow extends Omit<TryRecord, "runKey" | "report"> {
  /** A mapped instance's readable name. */
  label: string | null;
}

export interface RunInstances {
  total: number;
  /** By task id and map index. */
  instances: TryRow[];
  /** The tries before the latest, of the instances on this page. */
  earlierTries: TryRow[];
}

export interface CellDetails {
  run: RunSummary;
  /** From the run's version, with its retry policy. Null for a task that has been removed. */
  task: TaskSpec | null;
  /** Null when a task that has expanded is asked for without an index. */
  instance: Omit<InstanceRecord, "token"> | null;
  /** Null for a task that has not expanded. */
  mapped: Partial<Record<TaskState, number>> | null;
  /** Oldest first, the latest included. A `report` holds the error, rendered fields, checks and catch-up window. */
  tries: TryRecord[];
  /** Indented JSON, cut at 64 KiB. */
  output: { text: string; bytes: number; truncated: boolean } | null;
}

/** One run of a task. A mapped task is summed up, from its first start to its last end. */
export interface TaskPoint extends Pick<RunRecord, "runId" | "logicalDate"> {
  state: TaskState;
  tryNumber: number;
  queuedAt: number | null;
  startDate: number | null;
  endDate: number | null;
  checks: { name: string; ok: boolean; value: Json }[];
}

export interface VersionCode {
  version: string;
  /** The entry file, which is a key of `sources`. */
  file: string;
  sources: Record<string, string>;
}

export interface LogPage {
  text: string;
  /** Pass it back to go on. */
  cursor: number;
  /** More is stored already. */
  more: boolean;
  /** The try may write more: ask again in a moment. */
  live: boolean;
}

export interface BackfillPreview {
  total: number;
  counts: Record<"create" | "clear" | "leave", number>;
  /** The first 1,000, in the order in which they would run. */
  runs: { logicalDate: number; action: "create" | "clear" | "leave"; state: RunState | null }[];
  warnings: string[];
}

export interface BackfillProgress extends BackfillRecord {
  /** Its runs so far. With `passedOver`, they add up to `total` in the end. */
  runs: Record<RunState, number>;
}

/** Where a chain of causes ends. */
export type RootCause =
  // How an instance or a run ended.
  | "succeeded"
  | "error"
  | "policy"
  | "thrown"
  | "timeout"
  | "sensor_timeout"
  | "lost"
  | "run_halt"
  | "mark"
  | "rule"
  | "branch"
  | "short_circuit"
  | "map_source"
  | "outdated"
  | "removed"
  // What it waits for.
  | "running"
  | "retry"
  | "reschedule"
  | "pool"
  | "maxActiveTasks"
  | "maxActiveTisPerDag"
  | "taskCatchup"
  | "parallelism"
  | "in_line"
  | "paused"
  | "set_aside"
  | "no_scheduler"
  | "no_worker"
  // Why there is no run.
  | "next_tick"
  | "schedule"
  | "asset"
  | "import_error";

/** An edit, or a command with what it is for. */
export interface Fix {
  advice: string;
  /** The words after `millrace`. */
  command: string[] | null;
  /** The cell whose log the command prints, to which the UI links instead. */
  logOf?: { dagId: string; runId: string; taskId: string; mapIndex: number };
}

export interface Why {
  /** Each is a cause of the nearest line above it with less depth. `root` is set on those that have no further cause. */
  lines: { depth: number; text: string; root: RootCause | null }[];
  fixes: Fix[];
}

export type ChangeTopic = "dags" | "backfills" | "pools" | "assets" | "callbacks" | "audit" | "scheduler";

/** What has changed since the last notice. It holds no data: fetch again what you show. */
export interface ChangeNotice {
  /** Too much to list, or unknown. The first notice of each connection says this. */
  everything: boolean;
  /** Runs that changed, or whose instances did. */
  runKeys: number[];
  /** DAGs with a run that was made, or changed its own state. */
  dagIds: string[];
  topics: ChangeTopic[];
}

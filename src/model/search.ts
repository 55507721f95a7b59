import type { AssetEventRecord, AuditRecord } from "./records.ts";
import type { InstanceKey, InstanceRecord, RunRecord, TryRecord } from "./runs.ts";
import type { RunState, TaskState } from "./states.ts";
import type { RecentRun } from "./views.ts";

/** Every part that is given must hold. */
export interface Condition {
  oneOf?: readonly (string | number)[];
  noneOf?: readonly string[];
  /** Found anywhere in the text, in any case. `%` stands for any run of characters, and `_` for one. */
  like?: string;
  /** For a field that is a flat object: the values that it must have. */
  holds?: Record<string, string | number | undefined>;
  gte?: number;
  gt?: number;
  lte?: number;
  lt?: number;
}

export type Where<Field extends string> = Partial<Record<Field, Condition>>;

export interface Search<Field extends string> {
  where: Where<Field>;
  /** Ties go by the records' keys, so that pages never overlap. Missing values count as the largest. */
  order: { field: Field; descending: boolean }[];
  limit: number;
  offset: number;
}

export interface Found<T> {
  /** Of all pages. */
  total: number;
  records: T[];
}

type Timing = "startDate" | "endDate" | "updatedAt" | "durationMs";
type RunPlace = "dagId" | "runId" | "logicalDate" | "intervalStart" | "intervalEnd" | "runAfter" | "version";

export type RunField = Timing | RunPlace | "key" | "type" | "state" | "triggeredBy";
/** `versionedTask` is the run's version and the task's id, with a space between. */
export type InstanceField =
  Timing | RunPlace | "runKey" | "taskId" | "mapIndex" | "tryNumber" | "state" | "versionedTask";
export type AuditField = "id" | "at" | "actor" | "event" | "dagId" | "runId" | "taskId";
export type AssetEventField = "id" | "at" | "asset" | "source";

export interface InstanceInRun {
  run: RunRecord;
  instance: InstanceRecord;
}

/** The states of one run's instances, packed. */
export interface RunCells {
  /** The tasks that have not expanded. Runs with the same tasks share one array. */
  taskIds: readonly string[];
  /** For each of `taskIds`, the `stateCode` of its state. */
  codes: string;
  mapped: Map<string, Partial<Record<TaskState, number>>>;
}

/** A mapped task's instances of one state in one run, from the first start to the last end. */
export interface TaskSummary
  extends Pick<TryRecord, "runKey" | "state" | "tryNumber" | "queuedAt" | "startDate" | "endDate"> {
  count: number;
}

export interface VersionListing {
  id: string;
  dagId: string;
  /** From 1, within its DAG. */
  number: number;
  createdAt: number;
}

/** Reads for people, which may be slow. They never run on the engine's thread. */
export interface SearchStore {
  runs(search: Search<RunField>): Promise<Found<RunRecord>>;
  /** With `withOutput`, only those that have one. */
  instances(search: Search<InstanceField>, withOutput?: boolean): Promise<Found<InstanceInRun>>;
  audit(search: Search<AuditField>): Promise<Found<AuditRecord & { id: number }>>;
  assetEvents(search: Search<AssetEventField>): Promise<Found<AssetEventRecord>>;
  /** The runs whose span of asset events reaches into that of `eventIds`. */
  runsCausedBy(eventIds: number[]): Promise<RunRecord[]>;
  runCounts(where: Where<RunField>): Promise<{ dagId: string; state: RunState; count: number }[]>;
  /** Each DAG's latest runs by logical date, oldest first. */
  recentRuns(perDag: number): Promise<Map<string, (RecentRun & { key: number })[]>>;
  /** By run key. They may be shared: do not modify them. */
  cells(runs: Pick<RunRecord, "key" | "endDate" | "clearNumber" | "totals">[]): Promise<Map<number, RunCells>>;
  /** The tasks whose latest try has a warning. */
  warnedTasks(runKeys: number[]): Promise<{ runKey: number; taskId: string }[]>;
  /** Of mapped tasks, the instances with an index below `limit`, by index. */
  firstInstances(runKeys: number[], taskIds: string[], limit: number): Promise<(InstanceKey & { state: TaskState })[]>;
  taskSummaries(runKeys: number[], taskId: string): Promise<TaskSummary[]>;
  /** By task id, map index and try number. */
  earlierTries(runKey: number, taskIds: string[]): Promise<TryRecord[]>;
  /** By DAG, oldest first. */
  versions(dagIds?: string[]): Promise<VersionListing[]>;
}

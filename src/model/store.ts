import type { AccountStore } from "./accounts.ts";
import type { CallbackRecord } from "./callbacks.ts";
import type { Bundle, CatalogUpdate, DagProgress, DagRecord, DagVersion, FileRecord } from "./catalog.ts";
import type { CommandEnvelope, CommandReply } from "./commands.ts";
import type { EngineScope } from "./engine.ts";
import type {
  AssetEventRecord,
  AuditRecord,
  BackfillRecord,
  ConnectionRecord,
  PoolRecord,
  VariableRecord,
} from "./records.ts";
import type { RemoteStore } from "./remote.ts";
import type { InstanceKey, InstanceRecord, RunRecord, RunType, TryKey, TryRecord } from "./runs.ts";
import type { SearchStore } from "./search.ts";
import type { RunState, TaskState } from "./states.ts";
import type { PreviousQuery } from "./task-services.ts";
import type { Upkeep } from "./upkeep.ts";
import type { EncodedValue } from "./values.ts";

export interface OutputRecord extends InstanceKey {
  value: EncodedValue;
}

/** One turn's work. Removals are applied first; then each record is inserted, or replaces the one with its key. */
export interface ChangeSet {
  /** With all that hangs on them: instances, tries, outputs, once entries, callbacks and logs. */
  removedRuns: number[];
  /** With their runs, backfills and versions, and their file's record, so that the file is loaded afresh. */
  removedDags: string[];
  /** Only the instance itself: a mapped task's stand-in, once it has expanded. */
  removedInstances: InstanceKey[];
  removedOutputs: InstanceKey[];
  removedOnce: InstanceKey[];
  removedPools: string[];
  /** Runs that have succeeded: their pending deadline callbacks with no attempt yet become `dropped`. */
  metDeadlines: number[];
  runs: RunRecord[];
  instances: InstanceRecord[];
  /** Tries that their instance has moved on from. */
  tries: TryRecord[];
  outputs: OutputRecord[];
  callbacks: CallbackRecord[];
  dags: DagProgress[];
  backfills: BackfillRecord[];
  pools: PoolRecord[];
  assetEvents: AssetEventRecord[];
  audit: AuditRecord[];
  /** The command may not be in the store, if it came from the engine's own process. */
  replies: { id: string; reply: CommandReply; at: number }[];
}

export function emptyChangeSet(): ChangeSet {
  return {
    removedRuns: [],
    removedDags: [],
    removedInstances: [],
    removedOutputs: [],
    removedOnce: [],
    removedPools: [],
    metDeadlines: [],
    runs: [],
    instances: [],
    tries: [],
    outputs: [],
    callbacks: [],
    dags: [],
    backfills: [],
    pools: [],
    assetEvents: [],
    audit: [],
    replies: [],
  };
}

export interface Page {
  limit?: number;
  offset?: number;
}

/** Every field narrows. An empty list matches nothing. Lists may be of any length. */
export interface RunFilter {
  dagId?: string;
  keys?: number[];
  runIds?: string[];
  states?: RunState[];
  types?: RunType[];
  /** Logical dates, both included. */
  from?: number;
  to?: number;
  side?: boolean;
  forced?: boolean;
  /** Null for runs of no backfill. */
  backfillId?: number | null;
  /** Without an `endDate`. */
  unfinished?: boolean;
  /** With an `endDate` before this. */
  endedBefore?: number;
  /** Without one. */
  notEndedBefore?: number;
  /** Leaves out the finished runs in which no instance is `failed` or `upstream_failed`. */
  troubled?: true;
}

export interface RunStore {
  /** By logical date, then key. */
  list(filter: RunFilter, page?: Page & { newestFirst?: boolean }): Promise<RunRecord[]>;
  /** It stops counting at `most`. */
  count(filter: RunFilter, most?: number): Promise<number>;
  /** Of the runs that a backfill or asset events made: each backfill, or null, and where its runs' events start. */
  origins(filter: RunFilter): Promise<{ backfillId: number | null; assetCursor: number | null }[]>;
  /** Each DAG and backfill that has queued runs. */
  queuedLanes(): Promise<{ dagId: string; backfillId: number | null }[]>;
}

export interface InstanceFilter {
  runKeys: number[];
  taskIds?: string[];
  mapIndex?: number;
  states?: TaskState[];
}

export interface InstanceStore {
  /** By run key, task id and map index. */
  list(filter: InstanceFilter, page?: Page): Promise<InstanceRecord[]>;
  /** How many instances each task of a run has in each state. */
  counts(runKey: number): Promise<{ taskId: string; state: TaskState; count: number }[]>;
  /** The history of an instance, oldest first. It holds the latest try only if that was cleared, or will be run again. */
  earlierTries(key: InstanceKey): Promise<TryRecord[]>;
  /** By run key, task id and map index. */
  outputs(filter: Omit<InstanceFilter, "states">): Promise<OutputRecord[]>;
  /** The size of what `outputs` would give, without reading it. */
  outputBytes(filter: Omit<InstanceFilter, "states">): Promise<number>;
  /** The latest match among the DAG's earlier runs, leaving out side runs. `mapIndex` -1 matches any index. */
  previous(query: PreviousQuery): Promise<{ run: RunRecord; instance: InstanceRecord } | undefined>;
  /** The latest earlier run, leaving out side runs, in which an instance of the task succeeded and none did otherwise (`removed` aside). */
  lastSuccess(dagId: string, taskId: string, before: number): Promise<RunRecord | undefined>;
  /** The earliest earlier run, leaving out side runs, that has the task. */
  firstWith(dagId: string, taskId: string, before: number): Promise<RunRecord | undefined>;
  /** The latest earlier unfinished run, leaving out side runs, in which an instance of the task is not final. */
  lastUnfinished(dagId: string, taskId: string, before: number): Promise<RunRecord | undefined>;
}

export interface OnceStore {
  get(instance: InstanceKey, key: string): Promise<EncodedValue | undefined>;
  put(instance: InstanceKey, key: string, result: EncodedValue): Promise<void>;
  list(runKeys: number[]): Promise<(InstanceKey & { key: string })[]>;
}

export interface CatalogStore {
  save(update: CatalogUpdate): Promise<void>;
  files(): Promise<FileRecord[]>;
  /** Those with problems. */
  brokenFiles(): Promise<FileRecord[]>;
  /** By id. */
  dags(): Promise<DagRecord[]>;
  dag(dagId: string): Promise<DagRecord | undefined>;
  /** Versions never change, so the latest used are cached: do not modify one. */
  version(id: string): Promise<DagVersion | undefined>;
  bundle(hash: string): Promise<Bundle | undefined>;
}

export interface CommandStore {
  /** Does nothing for an id that is known. Hints `commands`. */
  enqueue(envelope: CommandEnvelope, at: number): Promise<void>;
  /** Without a reply, oldest first. */
  pending(limit: number): Promise<CommandEnvelope[]>;
  reply(id: string): Promise<CommandReply | undefined>;
}

export interface CallbackStore {
  /** Soonest due first, then by id. */
  pending(limit: number): Promise<CallbackRecord[]>;
  /** Newest first. */
  list(filter: { runKey?: number; states?: CallbackRecord["state"][] }, page?: Page): Promise<CallbackRecord[]>;
}

export interface BackfillStore {
  /** By id. */
  list(filter: { id?: number; dagId?: string; states?: BackfillRecord["state"][] }): Promise<BackfillRecord[]>;
}

export interface AssetStore {
  /** By id; `after` is left out and `upTo` included. */
  events(
    filter: { assets?: string[]; after?: number; upTo?: number },
    page?: Page & { newestFirst?: boolean },
  ): Promise<AssetEventRecord[]>;
  /** The id of each asset's latest event. */
  latest(): Promise<{ asset: string; id: number }[]>;
}

export interface AuditStore {
  /** For changes that do not pass through the engine, such as a variable's. */
  add(record: AuditRecord): Promise<void>;
  /** Newest first. */
  list(filter: { dagId?: string; runId?: string }, page?: Page): Promise<(AuditRecord & { id: number })[]>;
}

/** Kept encrypted. */
export interface SecretStore<T> {
  get(key: string): Promise<T | undefined>;
  /** By key. */
  list(): Promise<T[]>;
  /** All or none. */
  put(records: T[]): Promise<void>;
  /** False when there was none. */
  remove(key: string): Promise<boolean>;
}

export interface LogStore {
  /**
   * Adds to a try's log; chunks keep the order of the calls. Resolves once stored, which gives the caller backpressure.
   * Past twice `logKeepBytes`, the middle is dropped, and a line in its place says so.
   */
  append(key: TryKey, chunk: Uint8Array): Promise<void>;
  /** About `maxBytes` from `cursor` on (0 for the start), in whole chunks. Pass the returned cursor to go on. */
  read(key: TryKey, cursor: number, maxBytes: number): Promise<{ bytes: Uint8Array; cursor: number; more: boolean }>;
  /** Resolves when all that was appended is stored. */
  flush(): Promise<void>;
}

/** Who holds the engine's lock. */
export interface Leader {
  scope: EngineScope;
  host: string;
  pid: number;
  since: number;
  /** A scheduler's. Commands that see another folder leave the catalog to it. */
  dagsFolder?: string;
  /** The most tries that it runs at once. */
  parallelism?: number;
}

export const DEFAULT_LEADER_TIMEOUT_MS = 30_000;

export interface Leadership {
  /** Resolves if the lock is taken away, as when the connection that holds it breaks. */
  readonly lost: Promise<void>;
  release(): Promise<void>;
}

/** Thrown by `commit` when another process leads now. */
export class DeposedError extends Error {
  override readonly name = "DeposedError";
}

/**
 * `commands`: one was enqueued. `replies`: one was answered. `commits`: the engine has changed something.
 * `edits`: something else has, the catalog or the audit log.
 * `results`: a worker has claimed or finished a try. `stops`: one of its tries may be asked to stop.
 * Hints may be late or lost, so listeners also poll.
 */
export type Hint = "commands" | "replies" | "commits" | "edits" | "results" | "stops";

/** All stored state. It speaks of runs and tries, never of tables, and is the same on SQLite and PostgreSQL. */
export interface Store {
  /** All or nothing, and durable. Only for the leader. It has read the records by the time that it settles. */
  commit(changes: ChangeSet): Promise<void>;
  /** Takes the engine's lock if it is free. */
  tryLead(leader: Leader): Promise<Leadership | undefined>;
  /** Undefined when no live process holds the lock. */
  leader(): Promise<Leader | undefined>;
  /** The highest of each that was ever committed, deleted rows included, or 0. */
  lastIds(): Promise<{ run: number; callback: number; backfill: number; assetEvent: number }>;
  /** Returns a way to stop listening. Listening does not keep the process alive. */
  onHint(hint: Hint, listener: () => void): () => void;
  /** By name. The default pool is always among them. */
  pools(): Promise<PoolRecord[]>;
  runs: RunStore;
  instances: InstanceStore;
  once: OnceStore;
  catalog: CatalogStore;
  commands: CommandStore;
  callbacks: CallbackStore;
  backfills: BackfillStore;
  assets: AssetStore;
  audit: AuditStore;
  variables: SecretStore<VariableRecord>;
  connections: SecretStore<ConnectionRecord>;
  logs: LogStore;
  upkeep: Upkeep;
  accounts: AccountStore;
  search: SearchStore;
  remote: RemoteStore;
  close(): Promise<void>;
}

import type { TokenRecord, UserRecord } from "../model/accounts.ts";
import type { CallbackRecord } from "../model/callbacks.ts";
import type { Bundle, DagRecord, DagVersion, FileRecord } from "../model/catalog.ts";
import type { CommandEnvelope, CommandReply } from "../model/commands.ts";
import type { AssetEventRecord, AuditRecord, BackfillRecord, PoolRecord } from "../model/records.ts";
import type { InstanceKey, InstanceRecord, RunRecord, TryKey, TryRecord } from "../model/runs.ts";
import type { Leader, OutputRecord } from "../model/store.ts";
import { bytes, flag, integer, json, nullable, packed, safeText, serial, text, time } from "./columns.ts";
import { MAY_HOLD_FAILURES } from "./search/run-sources.ts";
import { Table } from "./table.ts";

export * from "./remote-tables.ts";

export const runs = new Table<RunRecord>(
  "runs",
  {
    key: integer,
    dagId: text,
    runId: text,
    type: safeText,
    side: flag,
    state: safeText,
    reason: nullable(text),
    logicalDate: time,
    intervalStart: time,
    intervalEnd: time,
    runAfter: time,
    version: safeText,
    // PostgreSQL takes no order from an index past a column that is matched with `is null`.
    backfillId: { ...integer, nullAs: 0 },
    forced: flag,
    halt: nullable(json),
    assetEvents: nullable(json),
    triggeredBy: text,
    clearNumber: integer,
    totals: nullable(json),
    queuedAt: time,
    startDate: nullable(time),
    firstTryAt: nullable(time),
    endDate: nullable(time),
    // Last, since SQLite reads through a large value to reach the columns behind it.
    conf: nullable(json),
  },
  {
    key: ["key"],
    fixed: ["dagId", "runId", "side", "logicalDate"],
    uniqueIndexes: { runs_by_id: "(dag_id, run_id)", runs_own: "(dag_id, logical_date) where side = 0" },
    indexes: {
      runs_by_dag: "(dag_id, logical_date, key)",
      runs_by_date: "(logical_date, key)",
      runs_by_state: "(state, dag_id, backfill_id, logical_date, key)",
      runs_unfinished: "(dag_id, logical_date, key) where end_date is null",
      runs_with_failures: `(dag_id, key) where ${MAY_HOLD_FAILURES}`,
      runs_forced: "(dag_id, state, logical_date, key) where forced = 1",
      runs_of_backfill: "(backfill_id, state, logical_date, key) where backfill_id > 0",
    },
  },
);

const instanceKey = { runKey: integer, taskId: text, mapIndex: integer };
const INSTANCE_KEY: (keyof InstanceKey)[] = ["runKey", "taskId", "mapIndex"];
const tryColumns = {
  ...instanceKey,
  tryNumber: integer,
  state: safeText,
  reason: nullable(text),
  queuedAt: nullable(time),
  startDate: nullable(time),
  endDate: nullable(time),
  report: nullable(json),
};

/** Written three times for each task, so it has no index but its key. */
export const instances = new Table<InstanceRecord>(
  "instances",
  { ...tryColumns, token: nullable(safeText), dueAt: nullable(time), ledger: nullable(json) },
  { key: INSTANCE_KEY, clustered: true },
);

export const tries = new Table<TryRecord>("tries", tryColumns, {
  key: [...INSTANCE_KEY, "tryNumber"],
  clustered: true,
});

/** Not clustered: SQLite would read each large neighbour whole just to compare keys. */
export const outputs = new Table<OutputRecord>("outputs", { ...instanceKey, value: safeText }, { key: INSTANCE_KEY });

/** Found by the digest of the user's key, which may be longer than PostgreSQL can index. */
export const onceResults = new Table<InstanceKey & { digest: string; key: string; result: string }>(
  "once_results",
  { ...instanceKey, digest: safeText, key: json, result: safeText },
  { key: [...INSTANCE_KEY, "digest"] },
);

export const callbacks = new Table<CallbackRecord>(
  "callbacks",
  {
    id: integer,
    runKey: integer,
    bundle: safeText,
    state: safeText,
    attempts: integer,
    dueAt: time,
    error: nullable(text),
    target: json,
    facts: json,
  },
  { key: ["id"], fixed: ["runKey"], indexes: { callbacks_by_run: "(run_key)", callbacks_due: "(state, due_at, id)" } },
);

export const dags = new Table<DagRecord>(
  "dags",
  {
    dagId: text,
    file: text,
    version: safeText,
    stale: flag,
    loadedAt: time,
    schedule: json,
    timezone: text,
    tags: json,
    description: nullable(text),
    paused: flag,
    lastScheduled: nullable(json),
    nextTick: nullable(json),
    assetCursor: integer,
    createdAt: time,
  },
  // The loader upserts, and must leave the engine's part of the row alone.
  { key: ["dagId"], fixed: ["paused", "lastScheduled", "nextTick", "assetCursor", "createdAt"] },
);

export const files = new Table<FileRecord>(
  "files",
  { path: text, fingerprint: json, bundle: nullable(safeText), listeners: json, problems: json, loadedAt: time },
  { key: ["path"] },
);

/** `unusedSince` is when housekeeping first found nothing pointing at it. Saving it again resets that. */
export const versions = new Table<
  DagVersion & { dagId: string; number: number | null; createdAt: number; unusedSince: number | null }
>(
  "versions",
  {
    id: safeText,
    dagId: text,
    bundle: safeText,
    number: nullable(integer),
    createdAt: time,
    unusedSince: nullable(time),
    spec: packed,
  },
  { key: ["id"], fixed: ["dagId", "bundle", "number", "createdAt", "spec"], indexes: { versions_by_dag: "(dag_id)" } },
);

export const bundles = new Table<{ hash: string; unusedSince: number | null; content: Bundle }>(
  "bundles",
  { hash: safeText, unusedSince: nullable(time), content: packed },
  { key: ["hash"], fixed: ["content"] },
);

export const backfills = new Table<BackfillRecord>(
  "backfills",
  {
    id: integer,
    dagId: text,
    state: safeText,
    from: time,
    to: time,
    reprocess: safeText,
    backwards: flag,
    maxActiveRuns: integer,
    total: integer,
    cursor: nullable(time),
    passedOver: integer,
    createdBy: text,
    createdAt: time,
    endedAt: nullable(time),
    conf: nullable(json),
  },
  { key: ["id"] },
);

export const pools = new Table<PoolRecord>(
  "pools",
  { name: text, slots: integer, description: nullable(text) },
  { key: ["name"] },
);

export const assetEvents = new Table<AssetEventRecord>(
  "asset_events",
  { id: integer, asset: text, at: time, source: nullable(json), extra: nullable(json) },
  { key: ["id"], indexes: { asset_events_by_asset: "(asset, id)" } },
);

export const audit = new Table<AuditRecord & { id: number }>(
  "audit",
  {
    id: serial,
    at: time,
    actor: text,
    event: text,
    dagId: nullable(text),
    runId: nullable(text),
    taskId: nullable(text),
    detail: nullable(json),
  },
  { key: ["id"], indexes: { audit_by_dag: "(dag_id, id)", audit_by_run: "(run_id, dag_id, id)" } },
);

/** `at` is when it was enqueued, and then when it was answered. */
export const commands = new Table<{
  position: number;
  id: string;
  at: number;
  reply: CommandReply | null;
  envelope: CommandEnvelope | null;
}>(
  "commands",
  { position: serial, id: text, at: time, reply: nullable(json), envelope: nullable(json) },
  { key: ["id"], indexes: { commands_pending: '("position") where reply is null' } },
);

export interface SecretRow {
  kind: "variable" | "connection";
  name: string;
  keyId: string;
  sealed: Uint8Array;
}

export const secrets = new Table<SecretRow>(
  "secrets",
  { kind: safeText, name: text, keyId: safeText, sealed: bytes },
  { key: ["kind", "name"] },
);

export const users = new Table<UserRecord>(
  "users",
  { username: text, role: safeText, passwordHash: nullable(safeText), createdAt: time },
  { key: ["username"] },
);

export const tokens = new Table<TokenRecord & { hash: string }>(
  "tokens",
  {
    hash: safeText,
    id: safeText,
    kind: safeText,
    username: text,
    name: nullable(text),
    createdAt: time,
    expiresAt: nullable(time),
  },
  { key: ["hash"], indexes: { tokens_by_expiry: "(expires_at)" } },
);

/** Counts that must outlive the rows they were taken from. */
export const counters = new Table<{ name: string; value: number }>(
  "counters",
  { name: safeText, value: integer },
  { key: ["name"], clustered: true },
);

/** One row: the last process that took the engine's lock. Only the lock says whether it still leads. */
export const lastLeader = new Table<{ id: 1; leader: Leader; token: string | null }>(
  "last_leader",
  { id: integer, leader: json, token: nullable(safeText) },
  { key: ["id"] },
);

/** `endsAt` counts all bytes that the try has written up to the chunk's end, dropped ones included. */
export const logChunks = new Table<TryKey & { endsAt: number; size: number; bytes: Uint8Array }>(
  "log_chunks",
  { ...instanceKey, tryNumber: integer, endsAt: integer, size: integer, bytes },
  { key: [...INSTANCE_KEY, "tryNumber", "endsAt"] },
);

import type { CallbackRecord } from "../../src/model/callbacks.ts";
import type { CatalogUpdate } from "../../src/model/catalog.ts";
import type { BackfillRecord } from "../../src/model/records.ts";
import { type InstanceRecord, newInstance, type RunRecord } from "../../src/model/runs.ts";
import type { Leader } from "../../src/model/store.ts";

export const HOUR = 3_600_000;
export const LEADER: Leader = { scope: "all", host: "here", pid: 1, since: 5 };
/** Text that a database, a driver or a quoting rule might trip on. */
export const AWKWARD = `a\0b \ud800 '"\\ $1 ? {,} NULL 🌊\n`;
export const AWKWARD_AS_TEXT = AWKWARD.replace("\0", "\uFFFD").replace("\ud800", "\uFFFD");

/** A finished run of the hour with its key's number. */
export function run(key: number, fields: Partial<RunRecord> = {}): RunRecord {
  const start = fields.logicalDate ?? key * HOUR;
  return {
    key,
    dagId: "etl",
    runId: `run_${key}`,
    type: "scheduled",
    side: false,
    state: "success",
    reason: null,
    logicalDate: start,
    intervalStart: start,
    intervalEnd: start + HOUR,
    runAfter: start + HOUR,
    version: "etl-1",
    conf: null,
    backfillId: null,
    forced: false,
    halt: null,
    assetEvents: null,
    triggeredBy: "schedule",
    clearNumber: 0,
    totals: null,
    queuedAt: start + HOUR,
    startDate: start + HOUR,
    firstTryAt: null,
    endDate: fields.state === "queued" || fields.state === "running" ? null : start + HOUR + 1,
    ...fields,
  };
}

export function instance(runKey: number, taskId: string, fields: Partial<InstanceRecord> = {}): InstanceRecord {
  return { ...newInstance(runKey, taskId, -1), ...fields };
}

export function callback(id: number, runKey: number, fields: Partial<CallbackRecord> = {}): CallbackRecord {
  const target = { kind: "dag", event: "failure", index: 0 } as any;
  const facts = { dagId: "etl" } as any;
  return {
    id,
    runKey,
    bundle: "etl-1",
    target,
    facts,
    state: "pending",
    attempts: 0,
    dueAt: 0,
    error: null,
    ...fields,
  };
}

export function backfill(id: number, fields: Partial<BackfillRecord> = {}): BackfillRecord {
  const request = { dagId: "etl", from: 0, to: HOUR, backwards: false, maxActiveRuns: 2, conf: null, total: 2 };
  const progress = { cursor: null, passedOver: 0, createdBy: "ops", createdAt: 1, endedAt: null };
  return { id, state: "running", reprocess: "none", ...request, ...progress, ...fields };
}

/** What loading a DAG's file gives. Its version and its bundle are both called `<dagId>-<edit>`. */
export function loaded(dagId: string, edit = 1, tasks: object[] = []): CatalogUpdate {
  const name = `${dagId}-${edit}`;
  const file = `${dagId}.ts`;
  const listing = { schedule: { kind: "manual" } as any, timezone: "UTC", tags: ["a"], description: null };
  return {
    bundles: [{ hash: name, file, code: AWKWARD, sources: { [file]: AWKWARD } }],
    versions: [{ id: name, bundle: name, spec: { id: dagId, tasks, ...listing } as any }],
    files: [{ path: file, fingerprint: name, bundle: name, listeners: [], problems: [], loadedAt: edit }],
    removedFiles: [],
    dags: [{ dagId, file, version: name, stale: false, loadedAt: edit, paused: false, ...listing }],
  };
}

import type { RunRecord } from "../model/runs.ts";
import type { RunFilter } from "../model/store.ts";
import { withInstances } from "../rules/run-selection.ts";
import { isHeldByPause } from "../rules/slots.ts";
import type { ActiveRun, StoredRun } from "./active-run.ts";
import { announceRun } from "./announce.ts";
import { readVersion } from "./catalog.ts";
import type { Lane } from "./lane.ts";
import type { Memory } from "./memory.ts";
import { waitsOnlyForPast } from "./past.ts";
import { consider, evict, takeIn } from "./residency.ts";

/** How much of a lane's queue is kept in memory, in task instances: when it was just made, and when it is read. */
const KEPT_INSTANCES = 10_000;
const READ_INSTANCES = 2000;
const READ_RUNS = 128;

function mayGo(memory: Memory, lane: Lane, record: RunRecord): boolean {
  return memory.scope.covers(record) && !isHeldByPause(record, lane.dag.record);
}

/** For when a lane's queue has changed in the store. */
export function forgetQueue(memory: Memory, lane: Lane): void {
  lane.ready = [];
  lane.more = memory.scope.kind !== "commands";
  memory.stirredLanes.add(lane);
}

/** A new run can start in the very commit that stores it, if it is known to be last in its queue. */
export function joinQueue(memory: Memory, lane: Lane, run: StoredRun): void {
  if (!mayGo(memory, lane, run.record)) return;
  const { ready } = lane;
  if (run.record.logicalDate < (ready.at(-1)?.record.logicalDate ?? -Infinity)) forgetQueue(memory, lane);
  if (ready.length * run.instances.length >= KEPT_INSTANCES) lane.more = true;
  if (!lane.more) ready.push(run);
  memory.stirredLanes.add(lane);
}

export async function refill(memory: Memory, lane: Lane): Promise<void> {
  const { dagId, paused } = lane.dag.record;
  const backfillId = lane.backfill?.id ?? null;
  const filter: RunFilter = { dagId, backfillId, states: ["queued"], forced: paused || undefined };
  let records: RunRecord[] = [];
  lane.more = true;
  for (let offset = 0; lane.more && records.length === 0; offset += READ_RUNS) {
    const page = await memory.store.runs.list(filter, { limit: READ_RUNS, offset });
    lane.more = page.length === READ_RUNS;
    records = page.filter((record) => mayGo(memory, lane, record));
  }
  const size = records[0] === undefined ? 1 : (await readVersion(memory, records[0].version)).spec.tasks.length;
  if (records.splice(Math.ceil(READ_INSTANCES / size)).length > 0) lane.more = true;
  lane.ready = [];
  for await (const [record, instances] of withInstances(memory.store, records)) {
    lane.ready.push({ record, instances, version: await readVersion(memory, record.version) });
  }
  memory.stirredLanes.add(lane);
}

/** Sends a run that has no live try back to its queue. */
export function requeue(memory: Memory, run: ActiveRun): void {
  run.record.state = "queued";
  memory.turn.runs.add(run.record);
  evict(memory, run);
  forgetQueue(memory, run.lane);
}

function start(memory: Memory, lane: Lane, stored: StoredRun): void {
  const { record } = stored;
  record.state = "running";
  record.startDate ??= memory.now;
  memory.turn.runs.add(record);
  const run = takeIn(memory, lane, stored);
  consider(memory, run);
  announceRun(memory, run, "listeners");
}

/** The latest run that must not keep `next` from its slot: one that a pause holds, or that only waits for earlier runs. */
function yieldsTo(lane: Lane, next: RunRecord): ActiveRun | undefined {
  let latest: ActiveRun | undefined;
  for (const run of lane.dag.record.paused ? lane.active : lane.dag.lookingBack) {
    const { logicalDate, halt } = run.record;
    if (run.lane !== lane || halt !== null || logicalDate < (latest?.record.logicalDate ?? -Infinity)) continue;
    if (run.paused ? run.live.size === 0 : logicalDate > next.logicalDate && waitsOnlyForPast(run)) latest = run;
  }
  return latest;
}

/** Starts queued runs, oldest first, as far as the lane has room. */
export function promote(memory: Memory, lane: Lane): void {
  if (lane.backfill?.state === "paused" || memory.scope.leaving !== undefined) return;
  const room = Math.max(0, lane.limit - lane.active.size);
  for (const stored of lane.ready.splice(0, room)) start(memory, lane, stored);

  const [next] = lane.ready;
  if (next !== undefined) {
    const idler = yieldsTo(lane, next.record);
    if (idler !== undefined) requeue(memory, idler);
  } else if (lane.more && (lane.active.size < lane.limit || lane.dag.record.paused || lane.dag.lookingBack.size > 0)) {
    memory.lanesToRefill.add(lane);
  }
}

/** A run has ended or is gone, so the schedule or the backfill may make another. */
export function makeRoom(memory: Memory, lane: Lane): void {
  if (lane.backfill !== null) memory.backfillsToFeed.add(lane);
  else if (lane.dag.overdue) memory.dagsToSchedule.add(lane.dag.record.dagId);
}

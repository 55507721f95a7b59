import type { DagVersion } from "../model/catalog.ts";
import type { InstanceRecord, RunRecord } from "../model/runs.ts";
import { type DagGraph, graphOf } from "../rules/dag-graph.ts";
import { cellsOf } from "../rules/run-graph.ts";
import type { ActiveCell, ActiveRun } from "./active-run.ts";
import { laneOf, readVersion } from "./catalog.ts";
import type { Memory } from "./memory.ts";
import { pastChanged } from "./past.ts";
import { forgetQueue, makeRoom, requeue } from "./queued-runs.ts";
import { consider, evict, explainRun, takeIn } from "./residency.ts";
import { addWhole, keepOverruledTry, reset } from "./transitions.ts";
import { overrule, stopTry } from "./tries.ts";

/** Drops whatever memory has of a run, and of what follows from it. */
export async function forgetRun(memory: Memory, record: RunRecord): Promise<void> {
  const resident = memory.runs.get(record.key);
  if (resident !== undefined) evict(memory, resident);
  const lane = await laneOf(memory, record);
  if (record.state === "queued") forgetQueue(memory, lane);
  if (!record.side) pastChanged(memory, lane.dag, record.logicalDate);
  makeRoom(memory, lane);
}

/**
 * Builds a run afresh from what the store has, for a person's change. So an edit is the same for a run that is active,
 * queued, dormant or finished, and need not know what the run was waiting for. `closeRun` must follow.
 */
export async function openRun(
  memory: Memory,
  record: RunRecord,
  instances: InstanceRecord[],
  change: Partial<Pick<RunRecord, "version" | "backfillId">> = {},
): Promise<ActiveRun> {
  await forgetRun(memory, record);
  Object.assign(record, change);
  // Work on a finished run is no part of a backfill that has ended.
  if (record.endDate !== null && (await laneOf(memory, record)).backfill?.endedAt) record.backfillId = null;
  const version = await readVersion(memory, record.version);
  const endedAt = record.endDate;
  record.endDate = null;
  memory.turn.runs.add(record);
  return Object.assign(takeIn(memory, await laneOf(memory, record), { record, version, instances }), { endedAt });
}

/** `judge` has even a dormant run follow the change through, as far as it can without a try. */
export function closeRun(memory: Memory, run: ActiveRun, { judge }: { judge: boolean }): void {
  if (run.record.state === "queued" && run.unfinished > 0) {
    explainRun(memory, run.record, run.lane);
    requeue(memory, run);
  } else if (judge || memory.scope.covers(run.record)) {
    consider(memory, run);
  } else {
    explainRun(memory, run.record, run.lane);
    run.unsettled.length = 0;
    memory.stirredRuns.add(run);
  }
}

export function clearInstance(memory: Memory, cell: ActiveCell, reason: string): void {
  const { record } = cell;
  if (record.token !== null) return void stopTry(memory, cell, { state: "none", reason });
  if (record.state === "success") memory.turn.changes.removedOutputs.push(record);
  keepOverruledTry(memory, record, reason);
  reset(memory, cell, reason);
}

/** Makes a run one that has work to do, after some of its instances were cleared. */
export function renewRun(memory: Memory, run: ActiveRun): void {
  const { record } = run;
  const goesOn = record.state === "running" || run.live.size > 0;
  record.state = goesOn ? "running" : "queued";
  record.halt = record.totals = run.endedAt = null;
  record.firstTryAt = run.live.size > 0 ? memory.now : null;
  record.forced = false;
  record.clearNumber++;
  if (goesOn) return;
  record.queuedAt = memory.now;
  record.startDate = null;
  memory.turn.transitions.push({ run: record, instance: null, state: "queued" });
}

function noteHeldSlots(memory: Memory, old: DagGraph, instances: InstanceRecord[]): void {
  for (const record of instances) {
    const node = record.token === null ? undefined : old.byId.get(record.taskId);
    if (node === undefined) continue;
    const { pool, poolSlots, maxActiveTisPerDag } = node.spec;
    record.ledger = { ...record.ledger, heldAs: record.ledger?.heldAs ?? { pool, poolSlots, maxActiveTisPerDag } };
    memory.turn.instances.add(record);
  }
}

/** Opens a run on the newest code: tasks that are new get an instance, and those that are gone are `removed`. */
export async function openOnNewest(
  memory: Memory,
  stored: [RunRecord, InstanceRecord[]],
  newest: DagVersion,
  backfillId = stored[0].backfillId,
): Promise<ActiveRun> {
  const old = graphOf((await readVersion(memory, stored[0].version)).spec);
  if (stored[0].version !== newest.id) noteHeldSlots(memory, old, stored[1]);
  const run = await openRun(memory, ...stored, { version: newest.id, backfillId });
  for (const task of run.tasks) {
    const present = cellsOf(task).filter(({ record }) => record.state !== "removed");
    if (run.holds(task)) {
      if (present.length === 0) reset(memory, task.whole ?? (await addWhole(memory, task)), null);
      // What it did as a plain task is no list of outputs, so it counts as new.
      const isNewlyMapped = task.node.mapping !== null && old.byId.get(task.node.spec.id)?.mapping === null;
      if (isNewlyMapped && task.whole !== null) clearInstance(memory, task.whole, "its task is mapped now");
      continue;
    }
    for (const cell of present) overrule(memory, cell, "removed", "its task is no longer in the DAG");
  }
  return run;
}

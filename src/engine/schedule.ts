import { isDeepStrictEqual } from "node:util";
import type { DagProgress, DagVersion } from "../model/catalog.ts";
import type { AssetEventRecord } from "../model/records.ts";
import type { AssetCondition, DagSpec } from "../model/spec.ts";
import type { Timetable } from "../model/timetable.ts";
import { assetsIn, isMet } from "../rules/asset-condition.ts";
import { roomFor } from "../rules/slots.ts";
import { timetableOf } from "../rules/timetable.ts";
import { laneOf, readDag } from "./catalog.ts";
import { createRun } from "./create-run.ts";
import type { DagEntry, Lane } from "./lane.ts";
import type { Memory } from "./memory.ts";

const TICKS_PER_TURN = 100;

const timetables = new WeakMap<DagSpec, Timetable>();

export function cachedTimetable(spec: DagSpec): Timetable {
  const timetable = timetables.get(spec) ?? timetableOf(spec);
  timetables.set(spec, timetable);
  return timetable;
}

function progress(memory: Memory, { record }: DagEntry, change: Partial<DagProgress>): void {
  if (isDeepStrictEqual(record, { ...record, ...change })) return;
  memory.turn.dags.add(Object.assign(record, change));
}

function scheduleAt(memory: Memory, dag: DagEntry, at: number): void {
  dag.nextTick = memory.timers.set(at, false, () => memory.dagsToSchedule.add(dag.record.dagId));
}

async function followTimetable(memory: Memory, lane: Lane, version: DagVersion): Promise<void> {
  const { dag } = lane;
  const { dagId, paused } = dag.record;
  const timetable = cachedTimetable(version.spec);
  let last = dag.record.lastScheduled;
  let tick = timetable.next(last, memory.now);
  let room: number | undefined;
  for (let ticks = 0; !paused && tick !== null && tick.runAfter <= memory.now && ticks < TICKS_PER_TURN; ticks++) {
    const { start, end } = tick;
    if ((await memory.store.runs.count({ dagId, side: false, from: start, to: start })) === 0) {
      room ??= await roomFor(memory.store, version.spec);
      dag.overdue = room-- <= 0;
      if (dag.overdue) break;
      createRun(memory, lane, version, tick, { type: "scheduled", triggeredBy: "timetable" });
    }
    last = { start, end };
    tick = timetable.next(last, memory.now);
  }
  progress(memory, dag, { lastScheduled: last, nextTick: tick });
  if (tick !== null && !paused && !dag.overdue) scheduleAt(memory, dag, tick.runAfter);
}

/** One run uses all the events so far, and the cursor that says so is in the commit that makes it. */
async function followAssets(memory: Memory, lane: Lane, version: DagVersion, condition: AssetCondition): Promise<void> {
  const { dag } = lane;
  const { dagId, paused, assetCursor } = dag.record;
  const { startDate, endDate } = version.spec;
  const assets = new Set(assetsIn(condition));
  for (const asset of assets) memory.consumers.set(asset, (memory.consumers.get(asset) ?? new Set()).add(dagId));
  progress(memory, dag, { nextTick: null });
  if (paused || memory.now > (endDate ?? Infinity)) return;
  if (startDate !== null && memory.now < startDate) return scheduleAt(memory, dag, startDate);

  const latestOf = (asset: string): Promise<AssetEventRecord[]> =>
    memory.store.assets.events({ assets: [asset], after: assetCursor }, { limit: 1, newestFirst: true });
  const fresh = (await Promise.all(Array.from(assets, latestOf))).flat();
  if (!isMet(condition, new Set(fresh.map(({ asset }) => asset)))) return;
  dag.overdue = (await roomFor(memory.store, version.spec)) <= 0;
  if (dag.overdue) return;
  const [latest] = await memory.store.runs.list({ dagId, side: false }, { limit: 1, newestFirst: true });
  // No two runs share a logical date, even within a millisecond.
  const at = Math.max(memory.now, (latest?.logicalDate ?? -Infinity) + 1);
  const upTo = Math.max(...fresh.map(({ id }) => id));
  const tick = { start: at, end: at, runAfter: memory.now };
  createRun(memory, lane, version, tick, {
    type: "asset_triggered",
    triggeredBy: "asset",
    assetEvents: [assetCursor, upTo],
  });
  progress(memory, dag, { assetCursor: upTo });
}

/** Makes the runs that a DAG is due, and arranges to be called again for the next. */
export async function scheduleDag(memory: Memory, dagId: string): Promise<void> {
  const found = memory.scope.kind === "all" ? await readDag(memory, dagId) : undefined;
  if (found === undefined) return;
  const [dag, version] = found;
  memory.timers.cancel(dag.nextTick);
  dag.overdue = false;
  dag.scheduledVersion = dag.record.stale ? null : version.id;
  if (dag.record.stale) return progress(memory, dag, { nextTick: null });
  const lane = await laneOf(memory, { dagId, backfillId: null });
  const { schedule } = version.spec;
  if (schedule.kind === "assets") await followAssets(memory, lane, version, schedule.condition);
  else await followTimetable(memory, lane, version);
}

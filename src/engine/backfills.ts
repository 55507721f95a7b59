import type { DagVersion } from "../model/catalog.ts";
import type { BackfillRecord } from "../model/records.ts";
import type { RunRecord } from "../model/runs.ts";
import type { Tick } from "../model/timetable.ts";
import { backfillAction } from "../rules/backfill.ts";
import { withInstances } from "../rules/run-selection.ts";
import { requireDag } from "./catalog.ts";
import { createRun } from "./create-run.ts";
import { clearInstance, closeRun, openOnNewest, renewRun } from "./edit-run.ts";
import type { Lane } from "./lane.ts";
import type { Memory } from "./memory.ts";
import { cachedTimetable } from "./schedule.ts";

const MOST_TICKS_PER_TURN = 200;

function nextTicks({ from, to, cursor, backwards }: BackfillRecord, { spec }: DagVersion, most: number): Tick[] {
  const timetable = cachedTimetable(spec);
  const rest = backwards
    ? timetable.between(from, cursor === null ? to : cursor - 1, "backwards")
    : timetable.between(cursor === null ? from : cursor + 1, to);
  const ticks: Tick[] = [];
  for (const tick of rest) if (ticks.push(tick) >= most) break;
  return ticks;
}

async function rerun(memory: Memory, backfill: BackfillRecord, version: DagVersion, runs: RunRecord[]): Promise<void> {
  for await (const stored of withInstances(memory.store, runs)) {
    const run = await openOnNewest(memory, stored, version, backfill.id);
    for (const cell of run.cells()) {
      if (cell.record.state !== "removed") clearInstance(memory, cell, `cleared by backfill ${backfill.id}`);
    }
    run.record.conf = backfill.conf ?? run.record.conf;
    renewRun(memory, run);
    closeRun(memory, run, { judge: false });
  }
}

/** Makes a backfill's next runs from its cursor, only as many as can start, so that its length costs no memory. */
export async function feedBackfill(memory: Memory, lane: Lane): Promise<void> {
  const { backfill } = lane;
  if (backfill?.state !== "running" || !memory.scope.coversBackfill(backfill.id)) return;
  const { dagId, id, reprocess, conf, createdBy } = backfill;
  const unfinished = await memory.store.runs.count({ dagId, backfillId: id, unfinished: true });
  const room = Math.min(lane.limit - unfinished, MOST_TICKS_PER_TURN);
  if (room <= 0) return;
  const [, version] = await requireDag(memory, dagId);
  const ticks = nextTicks(backfill, version, room);
  if (ticks.length === 0) {
    if (unfinished > 0) return;
    memory.turn.backfills.add(Object.assign(backfill, { state: "completed", endedAt: memory.now }));
    lane.dag.lanes.delete(id);
    return;
  }

  const dates = ticks.map(({ start }) => start);
  const runs = await memory.store.runs.list({ dagId, side: false, from: Math.min(...dates), to: Math.max(...dates) });
  const byDate = new Map(runs.map((run) => [run.logicalDate, run]));
  const toClear: RunRecord[] = [];
  for (const tick of ticks) {
    const existing = byDate.get(tick.start);
    const action = backfillAction(reprocess, existing);
    if (action === "create") createRun(memory, lane, version, tick, { type: "backfill", triggeredBy: createdBy, conf });
    else if (action === "clear") toClear.push(existing as RunRecord);
    else backfill.passedOver++;
    if (action === "leave" || room === MOST_TICKS_PER_TURN) memory.backfillsToFeed.add(lane);
    backfill.cursor = tick.start;
  }
  await rerun(memory, backfill, version, toClear);
  memory.turn.backfills.add(backfill);
}

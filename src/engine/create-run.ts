import type { DagVersion } from "../model/catalog.ts";
import { newInstance, type RunRecord, runIdFor } from "../model/runs.ts";
import type { Tick } from "../model/timetable.ts";
import { postDeadline } from "./announce.ts";
import type { Lane } from "./lane.ts";
import type { Memory } from "./memory.ts";
import { pastChanged } from "./past.ts";
import { joinQueue } from "./queued-runs.ts";
import { explainRun } from "./residency.ts";

export type RunOrigin = Pick<RunRecord, "type" | "triggeredBy"> &
  Partial<Pick<RunRecord, "runId" | "side" | "conf" | "forced" | "assetEvents">> & { watch?: boolean };

/** The caller has made sure that neither its id nor its interval has a run. */
export function createRun(memory: Memory, lane: Lane, version: DagVersion, tick: Tick, origin: RunOrigin): RunRecord {
  const { spec } = version;
  const { now, turn } = memory;
  const record: RunRecord = {
    key: ++memory.lastIds.run,
    dagId: spec.id,
    runId: origin.runId ?? runIdFor(origin.type, tick.start),
    type: origin.type,
    side: origin.side ?? false,
    state: "queued",
    reason: null,
    logicalDate: tick.start,
    intervalStart: tick.start,
    intervalEnd: tick.end,
    runAfter: tick.runAfter,
    version: version.id,
    conf: origin.conf ?? null,
    backfillId: lane.backfill?.id ?? null,
    forced: origin.forced ?? false,
    halt: null,
    assetEvents: origin.assetEvents ?? null,
    triggeredBy: origin.triggeredBy,
    clearNumber: 0,
    totals: null,
    queuedAt: now,
    startDate: null,
    firstTryAt: null,
    endDate: null,
  };
  const instances = spec.tasks.map(({ id }) => newInstance(record.key, id, -1));
  turn.runs.add(record);
  for (const instance of instances) turn.instances.add(instance);
  turn.transitions.push({ run: record, instance: null, state: "queued" });
  explainRun(memory, record, lane);

  if (spec.deadlineMs !== null && origin.type !== "backfill") {
    // A run is not late for a time at which nobody could have asked for it yet.
    const wantedSince = origin.type === "scheduled" ? lane.dag.record.createdAt : now;
    postDeadline(memory, record, version.bundle, spec, Math.max(tick.runAfter, wantedSince) + spec.deadlineMs);
  }
  if (origin.watch && memory.scope.kind === "watched") memory.scope.runKeys.add(record.key);
  if (!record.side) pastChanged(memory, lane.dag, record.logicalDate);
  joinQueue(memory, lane, { record, version, instances });
  return record;
}

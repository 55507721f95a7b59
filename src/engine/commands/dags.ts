import { laneOf, requireDag } from "../catalog.ts";
import { forgetQueue } from "../queued-runs.ts";
import { consider, evict, explainRun } from "../residency.ts";
import { audit, type Handler } from "./handler.ts";
import { refuseWhileLive } from "./runs.ts";

export const pause: Handler<"pause"> = async (memory, { dagId, paused }, actor) => {
  const [dag] = await requireDag(memory, dagId);
  if (dag.record.paused === paused) return null;
  dag.record.paused = paused;
  memory.turn.dags.add(dag.record);
  for (const stored of await memory.store.runs.list({ dagId, unfinished: true })) {
    const resident = memory.runs.get(stored.key);
    const record = resident?.record ?? stored;
    const lane = await laneOf(memory, record);
    // Being triggered during one pause is no pass for the next.
    if (record.forced) memory.turn.runs.add(Object.assign(record, { forced: false }));
    if (resident !== undefined) consider(memory, resident);
    else explainRun(memory, record, lane);
    if (record.state === "queued") forgetQueue(memory, lane);
  }
  memory.dagsToSchedule.add(dagId);
  audit(memory, actor, paused ? "pause" : "unpause", { dagId });
  return null;
};

export const deleteDag: Handler<"delete_dag"> = async (memory, { dagId }, actor) => {
  const [dag] = await requireDag(memory, dagId);
  await refuseWhileLive(memory, await memory.store.runs.list({ dagId, unfinished: true }));
  for (const lane of dag.lanes.values()) {
    for (const run of lane.active) evict(memory, run);
    memory.stirredLanes.delete(lane);
  }
  memory.timers.cancel(dag.nextTick);
  memory.dags.delete(dagId);
  memory.turn.changes.removedDags.push(dagId);
  audit(memory, actor, "delete_dag", { dagId });
  return null;
};

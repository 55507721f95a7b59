import { UserError } from "../../model/errors.ts";
import type { BackfillRecord } from "../../model/records.ts";
import { isoTime } from "../../model/runs.ts";
import { laneOf, requireDag } from "../catalog.ts";
import { Lane } from "../lane.ts";
import { forgetQueue } from "../queued-runs.ts";
import { audit, type Handler } from "./handler.ts";
import { markRuns } from "./runs.ts";

export const createBackfill: Handler<"create_backfill"> = async (memory, { type, ...request }, actor) => {
  const { dagId, from, to, reprocess } = request;
  const [dag] = await requireDag(memory, dagId);
  const [other] = await memory.store.backfills.list({ dagId, states: ["running", "paused"] });
  if (other !== undefined) {
    const wayOut = `Finish it with "millrace backfill resume ${other.id}", or end it with "millrace backfill cancel ${other.id}".`;
    throw new UserError(`DAG "${dagId}" has a backfill that has not ended. ${wayOut}`, "conflict");
  }
  const id = ++memory.lastIds.backfill;
  const backfill: BackfillRecord = {
    ...request,
    id,
    state: "running",
    cursor: null,
    passedOver: 0,
    createdBy: actor,
    createdAt: memory.now,
    endedAt: null,
  };
  const lane = new Lane(dag, backfill);
  dag.lanes.set(id, lane);
  memory.turn.backfills.add(backfill);
  memory.backfillsToFeed.add(lane);
  audit(memory, actor, type, { dagId, detail: { id, from: isoTime(from), to: isoTime(to), reprocess } });
  return { ...backfill };
};

/** Neither a pause nor a cancel touches the runs that have started. */
export const steerBackfill: Handler<"steer_backfill"> = async (memory, { id, action }, actor) => {
  const [stored] = await memory.store.backfills.list({ id });
  if (stored === undefined) throw new UserError(`There is no backfill ${id}.`, "not_found");
  if (stored.endedAt !== null) throw new UserError(`Backfill ${id} is ${stored.state}. Create a new one.`, "conflict");
  const { dagId } = stored;
  const lane = await laneOf(memory, { dagId, backfillId: id });
  const backfill = lane.backfill ?? stored;
  if (action === "cancel") {
    const queued = await memory.store.runs.list({ dagId, backfillId: id, states: ["queued"] });
    await markRuns(memory, queued, "failed", `was cancelled with its backfill by ${actor}`);
    backfill.endedAt = memory.now;
  }
  backfill.state = action === "cancel" ? "cancelled" : action === "pause" ? "paused" : "running";
  memory.turn.backfills.add(backfill);
  memory.backfillsToFeed.add(lane);
  forgetQueue(memory, lane);
  audit(memory, actor, `${action}_backfill`, { dagId, detail: { id } });
  return { ...backfill };
};

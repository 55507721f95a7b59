import { UserError } from "../../model/errors.ts";
import { type RunRecord, runIdFor } from "../../model/runs.ts";
import { LIVE_STATES } from "../../model/states.ts";
import { endedBefore } from "../../rules/clean-plan.ts";
import { withInstances } from "../../rules/run-selection.ts";
import { announceRun } from "../announce.ts";
import { laneOf, requireDag } from "../catalog.ts";
import { createRun } from "../create-run.ts";
import { closeRun, forgetRun, openRun } from "../edit-run.ts";
import { haltRun } from "../halt.ts";
import type { Memory } from "../memory.ts";
import { resumeWatched } from "../recover.ts";
import { audit, type Handler } from "./handler.ts";

async function requireRun(memory: Memory, dagId: string, runId: string): Promise<RunRecord> {
  const [record] = await memory.store.runs.list({ dagId, runIds: [runId] });
  if (record === undefined) throw new UserError(`DAG "${dagId}" has no run ${JSON.stringify(runId)}.`, "not_found");
  return record;
}

export const watch: Handler<"watch"> = async (memory, { runKeys, backfillIds }) => {
  const { scope } = memory;
  if (scope.kind !== "watched") return null;
  for (const key of runKeys) scope.runKeys.add(key);
  for (const id of backfillIds) scope.backfillIds.add(id);
  await resumeWatched(memory, runKeys, backfillIds);
  return null;
};

export const createRuns: Handler<"create_runs"> = async (memory, command, actor) => {
  const { dagId, conf } = command;
  const [dag, version] = await requireDag(memory, dagId);
  const lane = await laneOf(memory, { dagId, backfillId: null });
  const requests = command.runs.map((request) => ({
    ...request,
    runId: request.runId ?? runIdFor("manual", request.side ? memory.now : request.tick.start),
  }));
  const dates = requests.filter(({ side }) => !side).map(({ tick }) => tick.start);
  const [from, to] = [
    dates.reduce((a, b) => Math.min(a, b), Infinity),
    dates.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  const named = await memory.store.runs.list({ dagId, runIds: requests.map(({ runId }) => runId) });
  const dated = dates.length === 0 ? [] : await memory.store.runs.list({ dagId, side: false, from, to });
  const byId = new Map(named.map((run) => [run.runId, run]));
  const byDate = new Map(dated.map((run) => [run.logicalDate, run]));
  const existingFor = ({ runId, side, tick }: (typeof requests)[number]): RunRecord | undefined =>
    byId.get(runId) ?? (side ? undefined : byDate.get(tick.start));

  const runKeys = requests.flatMap((request) => existingFor(request)?.key ?? []);
  if (command.watch) await watch(memory, { type: "watch", runKeys, backfillIds: [] }, actor);
  const forced = dag.record.paused && !command.byTask;
  return requests.map((request) => {
    const existing = existingFor(request);
    if (existing !== undefined) return { key: existing.key, runId: existing.runId, created: false };
    const { tick, side, runId } = request;
    const origin = { type: "manual", triggeredBy: actor, runId, side, conf, forced, watch: command.watch } as const;
    const run = createRun(memory, lane, version, tick, origin);
    byId.set(runId, run);
    if (!side) byDate.set(tick.start, run);
    audit(memory, actor, "trigger", { dagId, runId });
    return { key: run.key, runId, created: true };
  });
};

/** The runs have their state at once, and end when their tries are gone and their teardowns done. */
export async function markRuns(
  memory: Memory,
  records: RunRecord[],
  state: "success" | "failed",
  reason: string,
): Promise<void> {
  for await (const stored of withInstances(memory.store, records)) {
    const run = await openRun(memory, ...stored);
    const isNews = run.record.state !== state;
    run.record.state = state;
    haltRun(memory, run, { cause: "mark", state, reason, at: null });
    if (isNews) announceRun(memory, run, "listeners");
    closeRun(memory, run, { judge: true });
  }
}

export const markRun: Handler<"mark_run"> = async (memory, { dagId, runId, state }, actor) => {
  await markRuns(memory, [await requireRun(memory, dagId, runId)], state, `was marked ${state} by ${actor}`);
  audit(memory, actor, `mark_run_${state}`, { dagId, runId });
  return null;
};

/** A try that died with an earlier scheduler does not count. */
export async function refuseWhileLive(memory: Memory, runs: RunRecord[]): Promise<void> {
  const instances = await memory.store.instances.list({
    runKeys: runs.map(({ key }) => key),
    states: [...LIVE_STATES],
  });
  const live = instances.find(({ token, ledger }) => memory.live.has(token ?? "") || ledger?.executor !== undefined);
  const run = runs.find(({ key }) => key === live?.runKey);
  if (live === undefined || run === undefined) return;
  const wayOut = "Wait for it to end, or mark the run failed.";
  throw new UserError(`${live.taskId} is still running in ${run.runId} of DAG "${run.dagId}". ${wayOut}`, "conflict");
}

export const deleteRun: Handler<"delete_run"> = async (memory, { dagId, runId }, actor) => {
  const record = await requireRun(memory, dagId, runId);
  await refuseWhileLive(memory, [record]);
  await forgetRun(memory, record);
  memory.turn.changes.removedRuns.push(record.key);
  audit(memory, actor, "delete_run", { dagId, runId });
  return null;
};

/** These runs are in nobody's memory, and no run that stays looks back to them. */
export const cleanRuns: Handler<"clean_runs"> = async (memory, { runKeys, before }) => {
  const records = await memory.store.runs.list({ keys: runKeys });
  if (!records.every((record) => endedBefore(record, before))) return false;
  for (const { key } of records) memory.turn.changes.removedRuns.push(key);
  return true;
};

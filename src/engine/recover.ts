import type { RunRecord } from "../model/runs.ts";
import { LIVE_STATES } from "../model/states.ts";
import type { RunFilter } from "../model/store.ts";
import { withInstances } from "../rules/run-selection.ts";
import { laneOf, readCatalog, readVersion } from "./catalog.ts";
import type { Lane } from "./lane.ts";
import type { Memory } from "./memory.ts";
import { forgetQueue, requeue } from "./queued-runs.ts";
import { consider, takeIn } from "./residency.ts";

const STARTED: RunFilter = { unfinished: true, states: ["running", "success", "failed"] };

/** Runs that different commands left half done, each while the other lay dormant, must not go on side by side. */
function keepToLimit(memory: Memory, lane: Lane): void {
  const running = [...lane.active].filter(({ record }) => record.state === "running");
  const idle = running.filter(
    ({ live, record, unfinished }) => live.size === 0 && record.halt === null && unfinished > 0,
  );
  for (const run of idle.reverse().slice(0, Math.max(0, running.length - lane.limit))) requeue(memory, run);
}

async function resumeRuns(memory: Memory, records: RunRecord[]): Promise<void> {
  const lanes = new Set<Lane>();
  const started: RunRecord[] = [];
  for (const record of records) {
    const lane = await laneOf(memory, record);
    const resident = memory.runs.get(record.key);
    lanes.add(lane);
    if (record.state === "queued") forgetQueue(memory, lane);
    else if (resident === undefined) started.push(record);
    else consider(memory, resident);
  }
  for await (const [record, instances] of withInstances(memory.store, started)) {
    const version = await readVersion(memory, record.version);
    consider(memory, takeIn(memory, await laneOf(memory, record), { record, version, instances }));
  }
  for (const lane of lanes) keepToLimit(memory, lane);
}

/** Takes up the runs and backfills that clients wait on. */
export async function resumeWatched(memory: Memory, runKeys: number[], backfillIds: number[]): Promise<void> {
  const { runs, backfills } = memory.store;
  const records = await runs.list({ keys: runKeys, unfinished: true });
  for (const id of backfillIds) {
    for (const { dagId } of await backfills.list({ id })) {
      memory.backfillsToFeed.add(await laneOf(memory, { dagId, backfillId: id }));
      records.push(...(await runs.list({ dagId, backfillId: id, unfinished: true })));
    }
  }
  await resumeRuns(memory, [...new Map(records.map((record) => [record.key, record])).values()]);
}

/** Tries on other machines outlive their scheduler and still hold slots, so whoever starts tries has to count them. */
async function runsWithRemoteTries({ store }: Memory): Promise<number[]> {
  const runKeys = (await store.runs.list(STARTED)).map(({ key }) => key);
  const live = await store.instances.list({ runKeys, states: [...LIVE_STATES] });
  return live.filter(({ ledger }) => ledger?.executor !== undefined).map(({ runKey }) => runKey);
}

/** Fills an empty memory from the store. A first start, a restart and the turn after a failed commit are all this. */
export async function recover(memory: Memory): Promise<void> {
  const { store, scope, dispatcher } = memory;
  memory.gates.setPools(await store.pools());
  await readCatalog(memory);
  dispatcher.startsDue = true;
  if (scope.kind !== "all") {
    const withTries = Array.from(dispatcher.sent.values(), ({ runKey }) => runKey);
    const remote = scope.kind === "watched" ? await runsWithRemoteTries(memory) : [];
    return resumeWatched(memory, [...scope.runKeys, ...withTries, ...remote], [...scope.backfillIds]);
  }
  await resumeRuns(memory, await store.runs.list(STARTED));
  for (const queue of await store.runs.queuedLanes()) forgetQueue(memory, await laneOf(memory, queue));
  for (const { dagId, id } of await store.backfills.list({ states: ["running"] })) {
    memory.backfillsToFeed.add(await laneOf(memory, { dagId, backfillId: id }));
  }
}

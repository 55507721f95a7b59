import { emptyChangeSet, type Store } from "../../src/model/store.ts";
import { HOUR, instance, loaded, run } from "../../test/store/records.ts";

const TASKS_PER_RUN = 10;
const NO_TASKS = { success: 0, failed: 0, skipped: 0, upstream_failed: 0, removed: 0, warnings: 0 };

/** Half of the runs are of one DAG, and the rest of a hundred. One in fifty failed, and the newest are unfinished. */
export async function fill(store: Store, runs: number): Promise<void> {
  for (let n = 1; n < 200; n += 2) await store.catalog.save(loaded(`small_${n}`));
  for (const edit of [1, 2]) await store.catalog.save(loaded("etl", edit));
  for (let key = (await store.lastIds()).run; key < runs; ) {
    const changes = emptyChangeSet();
    while (changes.runs.length < 2000 && key++ < runs) {
      const ended = key % 50 === 0 ? "failed" : "success";
      const state = key > runs - 20 ? "queued" : key > runs - 40 ? "running" : ended;
      const backfillId = key < 100_000 && key % 2 === 0 ? 1 : null;
      const totals = state === ended ? { ...NO_TASKS, [ended]: TASKS_PER_RUN } : null;
      changes.runs.push(run(key, { dagId: key % 2 ? `small_${key % 200}` : "etl", state, backfillId, totals }));
      for (let task = 0; task < TASKS_PER_RUN; task++) {
        changes.instances.push(instance(key, `task_${task}`, { state: ended, tryNumber: 1, startDate: key * HOUR }));
      }
    }
    await store.commit(changes);
  }
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export async function measureReads(store: Store, last: number): Promise<object[]> {
  const { runs, instances, search } = store;
  const dagId = "etl";
  const newest = { newestFirst: true, limit: 100 };
  const before = last * HOUR;
  const ofDag = { dagId: { oneOf: [dagId] } };
  const failed = { state: { oneOf: ["failed"] } };
  const latestBy = <Field extends string>(field: Field) => ({
    order: [{ field, descending: true }],
    limit: 50,
    offset: 0,
  });
  const reads: Record<string, () => Promise<unknown>> = {
    "newest runs": () => runs.list({}, newest),
    "newest runs of a DAG": () => runs.list({ dagId }, newest),
    "newest failed runs": () => runs.list({ states: ["failed"] }, newest),
    "newest failed runs of a DAG": () => runs.list({ dagId, states: ["failed"] }, newest),
    "previous successful run": () => runs.list({ dagId, side: false, states: ["success"] }, { ...newest, limit: 1 }),
    "manual runs of a DAG that has none": () => runs.list({ dagId, types: ["manual"] }, newest),
    "run by id": () => runs.list({ dagId, runIds: ["run_500", "run_502"] }),
    "run by date": () => runs.list({ dagId, from: 500 * HOUR, to: 500 * HOUR, side: false }),
    "runs by key": () => runs.list({ keys: [500, last], unfinished: true }),
    "unfinished runs": () => runs.list({ unfinished: true, states: ["running", "failed", "success"] }),
    "next queued run": () => runs.list({ dagId, backfillId: null, states: ["queued"] }, { limit: 1 }),
    "queued lanes": () => runs.queuedLanes(),
    "count of a DAG's runs": () => runs.count({ dagId }),
    "count of a backfill's runs": () => runs.count({ dagId, backfillId: 1, states: ["success"] }),
    "instances of 100 runs": () => instances.list({ runKeys: Array.from({ length: 100 }, (_, n) => 1 + n * 97) }),
    "a task's last success": () => instances.lastSuccess(dagId, "task_1", before),
    "a new task's last success": () => instances.lastSuccess(dagId, "new", before),
    "a task's previous failure": () =>
      instances.previous({ dagId, taskId: "task_1", mapIndex: -1, before, state: "failed" }),
    "a task's last unfinished run": () => instances.lastUnfinished(dagId, "task_1", before),
    "count of a DAG's unfinished runs": () => runs.count({ dagId, backfillId: null, unfinished: true }),
    "UI: each DAG's recent runs": () => search.recentRuns(20),
    "UI: a DAG's grid of runs": () => search.runs({ where: ofDag, ...latestBy("logicalDate") }),
    "API: run counts": () => search.runCounts({}),
    "API: a DAG's runs by id": () => search.runs({ where: ofDag, ...latestBy("key") }),
    "API: failed runs by end": () => search.runs({ where: failed, ...latestBy("endDate") }),
    "API: a run's instances": () =>
      search.instances({ where: { ...ofDag, runId: { oneOf: ["run_500"] } }, ...latestBy("mapIndex") }),
    "API: all failed instances": () => search.instances({ where: failed, ...latestBy("runKey") }),
    "last ids": () => store.lastIds(),
  };
  const rows: object[] = [];
  for (const [read, work] of Object.entries(reads)) {
    const times = [await timed(work), await timed(work), await timed(work)];
    rows.push({ read, "best ms of 3": Number(Math.min(...times).toFixed(1)) });
  }
  return rows;
}

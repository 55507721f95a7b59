import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { backfill, callback, commit, HOUR, instance, loaded, run } from "../../test/store/samples.ts";
import { TASK_DEFAULTS } from "../model/defaults.ts";
import type { ChangeSet } from "../model/store.ts";
import { openMemoryStore } from "../store/open-store.ts";
import { planClean } from "./clean-plan.ts";
import { loneNode } from "./dag-graph.ts";
import { catchupWindow } from "./earlier-runs.ts";

async function history(spec: object, changes: Partial<ChangeSet>) {
  const store = await openMemoryStore();
  onTestFinished(() => store.close());
  const update = loaded("etl");
  Object.assign(update.versions[0].spec, spec);
  await store.catalog.save(update);
  await commit(store, changes);
  const doomed = async (before = Infinity) =>
    (await planClean(store, (await store.catalog.dag("etl"))!, before)).doomed.map(({ key }) => key);
  return { store, doomed };
}

const failed = { state: "failed" } as const;
const upTo = (last: number) => Array.from({ length: last }, (_, n) => n + 1);

test("a run stays if it is recent, unfinished, the latest, the latest success, or has work pending", async () => {
  const { doomed } = await history(
    {},
    {
      runs: [
        ...[run(1), run(2, { state: "running" }), run(3, { endDate: 100 * HOUR }), run(4), run(5), run(6)],
        ...[run(7, failed), run(8, failed), run(9, { side: true })],
      ],
      callbacks: [callback(1, 4), callback(2, 1, { state: "done" })],
      backfills: [backfill(1, { from: 5 * HOUR, to: 5 * HOUR, state: "paused" })],
    },
  );
  expect(await doomed(100 * HOUR)).toEqual([1, 7, 9]);
});

test("runs that a schedule with catchup has not reached stay, or it would make them again", async () => {
  const spec = { catchup: true, schedule: { kind: "every" } };
  const { store, doomed } = await history(spec, { runs: upTo(5).map((key) => run(key)) });
  expect(await doomed()).toEqual([]);
  const lastScheduled = { start: 2 * HOUR, end: 3 * HOUR };
  await commit(store, { dags: [{ dagId: "etl", paused: false, lastScheduled, nextTick: null, assetCursor: 0 }] });
  expect(await doomed()).toEqual([1, 2]);
});

test("the run that holds a dependsOnPast task back stays, and so does all after it", async () => {
  const runs = [run(1), run(2, failed), run(3, { state: "running" }), run(4), run(5)];
  expect(await (await history({ tasks: [{ id: "a", dependsOnPast: true }] }, { runs })).doomed()).toEqual([1]);
});

test("pages of runs on one date are each read once", async () => {
  const runs = upTo(4500).map((key) => run(key, { side: true, logicalDate: key < 100 ? 0 : HOUR }));
  expect(await (await history({}, { runs })).doomed()).toEqual(upTo(4500));
});

test("cleaning changes the catch-up window of no run that is recent or still to come", async () => {
  const state = fc.constantFrom("success", "failed", "skipped", null);
  const hours = fc.array(fc.record({ a: state, b: state, recent: fc.nat(9) }), { minLength: 4, maxLength: 12 });
  let removed = 0;
  const property = fc.asyncProperty(hours, async (states) => {
    const runs = states.map(({ recent }, n) => run(n + 1, { endDate: recent === 0 ? 100 : 1 }));
    const instances = states.flatMap((hour, n) =>
      (["a", "b"] as const).flatMap((id) => (hour[id] ? instance(n + 1, id, { state: hour[id] }) : [])),
    );
    const tasks = ["a", "b"].map((id) => ({ id, taskCatchup: true }));
    const { store, doomed } = await history({ tasks }, { runs, instances });
    const inputs = { rows: { taskId: "other", path: [] } };
    const nodes = tasks.map((task, index) => loneNode({ ...TASK_DEFAULTS, ...task, inputs }, index));
    const askers = [...runs.filter(({ endDate }) => endDate === 100), run(runs.length + 1)];
    const windows = () =>
      Promise.all(askers.flatMap((asker) => nodes.map((node) => catchupWindow(store, node, asker))));
    const [before, removedRuns] = [await windows(), await doomed(50)];
    await commit(store, { removedRuns });
    expect(await windows()).toEqual(before);
    removed += removedRuns.length;
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(removed).toBeGreaterThan(50);
});

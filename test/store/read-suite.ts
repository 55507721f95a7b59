import fc from "fast-check";
import { expect, test } from "vitest";
import type { RunRecord } from "../../src/model/runs.ts";
import { RUN_STATES } from "../../src/model/states.ts";
import type { RunFilter, Store } from "../../src/model/store.ts";
import { AWKWARD, backfill, callback, commit, HOUR, instance, keysOf, run } from "./samples.ts";

function matches(record: RunRecord, filter: RunFilter): boolean {
  const within = (list: unknown[] | undefined, value: unknown) => list?.includes(value) ?? true;
  return (
    (["dagId", "side", "forced", "backfillId"] as const).every(
      (f) => filter[f] === undefined || filter[f] === record[f],
    ) &&
    within(filter.keys, record.key) &&
    within(filter.runIds, record.runId) &&
    within(filter.states, record.state) &&
    within(filter.types, record.type) &&
    record.logicalDate >= (filter.from ?? -Infinity) &&
    record.logicalDate <= (filter.to ?? Infinity) &&
    (filter.endedBefore === undefined || (record.endDate ?? Infinity) < filter.endedBefore) &&
    (record.endDate ?? Infinity) >= (filter.notEndedBefore ?? -Infinity) &&
    (!filter.troubled ||
      !record.endDate ||
      !record.totals ||
      record.totals.failed + record.totals.upstream_failed > 0) &&
    (filter.unfinished === undefined || filter.unfinished === (record.endDate === null))
  );
}

const ids = (records: { id: number }[]) => records.map(({ id }) => id);

export function readSuite(open: () => Promise<Store>): void {
  test("any filter on runs gives what a plain search gives", async () => {
    const store = await open();
    const runs = Array.from({ length: 210 }, (_, n) =>
      run(n + 1, {
        dagId: n % 3 ? "etl" : "other",
        state: RUN_STATES[n % 4],
        type: n % 7 ? "scheduled" : "manual",
        side: n >= 10,
        logicalDate: (n % 11) * HOUR,
        forced: n % 5 === 0,
        backfillId: n % 13 < 4 ? 1 + (n % 2) : null,
        totals: n % 17 ? ({ failed: n % 9 ? 0 : 10, upstream_failed: n % 19 ? 0 : 1 } as any) : null,
        ...(n % 8 === 3 && { endDate: null }),
      }),
    );
    await commit(store, { runs });
    runs.sort((x, y) => x.logicalDate - y.logicalDate || x.key - y.key);
    const rarely = <T>(values: fc.Arbitrary<T>) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, values);
    const date = rarely(fc.constantFrom(0, 3 * HOUR, 8 * HOUR));
    const filters = fc.record({
      dagId: fc.constantFrom("etl", "other", undefined),
      keys: rarely(fc.subarray(keysOf(runs))),
      runIds: rarely(fc.subarray(runs.map(({ runId }) => runId))),
      states: fc.option(fc.subarray([...RUN_STATES]), { nil: undefined, freq: 3 }),
      types: rarely(fc.subarray(["scheduled" as const, "manual" as const])),
      from: date,
      to: date,
      side: rarely(fc.boolean()),
      forced: rarely(fc.boolean()),
      backfillId: rarely(fc.constantFrom(null, 1)),
      unfinished: rarely(fc.boolean()),
      endedBefore: date,
      notEndedBefore: date,
      troubled: rarely(fc.constant(true as const)),
    });
    const property = fc.asyncProperty(filters, async (filter) => {
      const expected = keysOf(runs.filter((record) => matches(record, filter)));
      expect(keysOf(await store.runs.list(filter))).toEqual(expected);
      expect(await store.runs.count(filter)).toBe(expected.length);
      expect(await store.runs.count(filter, 3)).toBe(Math.min(3, expected.length));
      const page = await store.runs.list(filter, { newestFirst: true, offset: 1, limit: 2 });
      expect(keysOf(page)).toEqual(expected.reverse().slice(1, 3));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
    expect(await store.runs.count({ keys: Array.from({ length: 70_000 }, (_, key) => key) })).toBe(210);
    expect(await store.runs.count({ from: -Infinity, to: Infinity })).toBe(210);
    expect(await store.runs.list({}, { limit: Infinity })).toHaveLength(210);
  });

  test("the origins of runs", async () => {
    const store = await open();
    const spans = [
      [10, 12],
      [9, 10],
      [1, 9],
    ].map((assetEvents: any, n) => run(3 - n, { assetEvents }));
    await commit(store, { runs: [...spans, run(4, { backfillId: 7 }), run(5, { backfillId: 7 })] });
    expect(await store.runs.origins({ dagId: "etl", from: 2 * HOUR })).toEqual([
      { backfillId: null, assetCursor: 9 },
      { backfillId: 7, assetCursor: null },
    ]);
  });

  test("queued lanes", async () => {
    const store = await open();
    const state = "queued";
    const runs = [run(1, { state }), run(2, { state }), run(3, { state, backfillId: 4 }), run(4, { dagId: "done" })];
    await commit(store, { runs });
    expect(await store.runs.queuedLanes()).toEqual([null, 4].map((backfillId) => ({ dagId: "etl", backfillId })));
  });

  test("instances are in key order, and each filter narrows", async () => {
    const store = await open();
    const all = [
      instance(1, "B"),
      instance(1, "a", { mapIndex: 2, state: "failed" }),
      instance(1, "a", { mapIndex: 10 }),
      instance(2, "a"),
    ];
    await commit(store, { instances: all.toReversed() });
    const list = (filter: object, page?: object) => store.instances.list({ runKeys: [2, 1], ...filter }, page);
    expect(await list({})).toEqual(all);
    expect(await list({ taskIds: ["a", "c"] }, { offset: 1, limit: 1 })).toEqual([all[2]]);
    expect(await list({ mapIndex: -1 })).toEqual([all[0], all[3]]);
    expect(await list({ states: ["failed"] })).toEqual([all[1]]);
    for (const none of [{ runKeys: [] }, { taskIds: [] }, { states: [] }]) expect(await list(none)).toEqual([]);
  });

  test("looking back at a task leaves out side runs, other DAGs and the date itself", async () => {
    const store = await open();
    const states = [
      ["success", "removed"],
      ["success", "failed"],
      ["none"],
      ["success"],
      ["success"],
      ["none"],
    ] as const;
    const running = { state: "running" } as const;
    await commit(store, {
      runs: [run(1), run(2), run(3, running), run(4, { side: true }), run(5, { dagId: "other" }), run(6, running)],
      instances: states.flatMap((ofRun, n) =>
        ofRun.map((state, mapIndex) => instance(n + 1, "a", { state, mapIndex })),
      ),
    });
    const previous = async (query: object) => {
      const found = await store.instances.previous({
        dagId: "etl",
        taskId: "a",
        mapIndex: -1,
        before: 6 * HOUR,
        ...query,
      });
      return found && [found.run.key, found.instance.mapIndex];
    };
    expect(await previous({})).toEqual([3, 0]);
    expect(await previous({ state: "failed" })).toEqual([2, 1]);
    expect(await previous({ mapIndex: 1, state: "success" })).toBeUndefined();
    expect((await store.instances.lastSuccess("etl", "a", 6 * HOUR))?.key).toBe(1);
    expect(await store.instances.lastSuccess("etl", "a", HOUR)).toBeUndefined();
    expect((await store.instances.lastUnfinished("etl", "a", 6 * HOUR))?.key).toBe(3);
    expect((await store.instances.firstWith("etl", "a", 6 * HOUR))?.key).toBe(1);
    expect(await store.instances.firstWith("etl", "a", HOUR)).toBeUndefined();
    const outputs = [0, 1].map((mapIndex) => ({ runKey: 1, taskId: "a", mapIndex, value: '"é"' }));
    await commit(store, { outputs });
    expect(await Promise.all([1, 2].map((key) => store.instances.outputBytes({ runKeys: [key] })))).toEqual([8, 0]);
    expect(await store.instances.lastUnfinished("etl", "b", 6 * HOUR)).toBeUndefined();
  });

  test("once entries are told apart by their exact keys, however long", async () => {
    const store = await open();
    const owner = { runKey: 1, taskId: "a", mapIndex: 0 };
    const keys = ["\0", "\ud800", "\uFFFD", AWKWARD.repeat(2000)];
    for (const [index, key] of keys.entries()) await store.once.put(owner, key, `${index}`);
    expect(await Promise.all(keys.map((key) => store.once.get(owner, key)))).toEqual(["0", "1", "2", "3"]);
    expect(await store.once.get({ ...owner, mapIndex: 1 }, "\0")).toBeUndefined();
    expect((await store.once.list([1])).map(({ key }) => key).sort()).toEqual(keys.toSorted());
  });

  test("callbacks, backfills, asset events and the audit log", async () => {
    const store = await open();
    const event = (id: number, asset: string) => ({ id, asset, at: id, extra: { id }, source: null });
    const line = (at: number, dagId: string | null, runId: string | null) => {
      return { at, actor: "ops", event: "clear", dagId, runId, taskId: null, detail: { text: AWKWARD } };
    };
    const paused = backfill(2, { state: "paused", backwards: true, conf: { a: 1 }, cursor: 0 });
    await commit(store, {
      callbacks: [callback(1, 1, { dueAt: 9 }), callback(2, 1, { state: "done" }), callback(3, 2), callback(4, 2)],
      backfills: [backfill(3, { dagId: "other" }), paused, backfill(1)],
      assetEvents: [event(1, "b"), event(2, "a"), event(3, "b")],
      audit: [line(1, "etl", "r"), line(2, "etl", null)],
    });
    await store.audit.add(line(3, null, null));
    expect(await store.callbacks.pending(2)).toEqual([callback(3, 2), callback(4, 2)]);
    expect(ids(await store.callbacks.list({ states: ["pending", "done"] }, { offset: 1 }))).toEqual([3, 2, 1]);
    expect(ids(await store.callbacks.list({ runKey: 1, states: ["done"] }))).toEqual([2]);
    expect(await store.backfills.list({ dagId: "etl" })).toEqual([backfill(1), paused]);
    expect(ids(await store.backfills.list({ states: ["running"], id: 3 }))).toEqual([3]);
    expect(await store.assets.events({ after: 1, upTo: 2 })).toEqual([event(2, "a")]);
    expect(ids(await store.assets.events({ assets: ["b", "c"] }, { newestFirst: true }))).toEqual([3, 1]);
    expect((await store.assets.latest()).map(({ asset, id }) => asset + id)).toEqual(["a2", "b3"]);
    expect((await store.audit.list({})).map(({ at }) => at)).toEqual([3, 2, 1]);
    expect(await store.audit.list({ dagId: "etl", runId: "r" })).toEqual([{ id: 1, ...line(1, "etl", "r") }]);
  });
}

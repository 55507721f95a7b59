import { expect, test } from "vitest";
import type { Store } from "../../src/model/store.ts";
import * as sample from "./samples.ts";
import { AWKWARD, AWKWARD_AS_TEXT, callback, commit, instance, keysOf, loaded, run } from "./samples.ts";

const a = (runKey: number) => ({ runKey, taskId: "a", mapIndex: -1 });

export function commitSuite(open: () => Promise<Store>): void {
  test("every field of a run, an instance, a try and an output comes back", async () => {
    const store = await open();
    const full = run(2 ** 40, {
      logicalDate: -86_400_000,
      side: true,
      forced: true,
      reason: "why",
      conf: { [AWKWARD]: [AWKWARD, 1.5, null] },
      backfillId: 3,
      halt: { cause: "mark", state: "failed", reason: AWKWARD },
      assetEvents: [0, 4],
      totals: { success: 1, failed: 2, skipped: 3, upstream_failed: 4, removed: 5, warnings: 6 },
      firstTryAt: 1_800_000_000_000.25,
    });
    const report = { error: { name: "Error", message: AWKWARD, stack: null, place: null } };
    const live = instance(1, "a", { tryNumber: 2, state: "running", token: "t", dueAt: 0, startDate: 1.5, report });
    live.ledger = { retriesUsed: 1 };
    const earlier = { ...a(1), tryNumber: 1, state: "failed" as const, reason: "", report };
    const tried = { ...earlier, queuedAt: 1, startDate: 2, endDate: 3 };
    const output = { ...a(1), value: JSON.stringify(AWKWARD) };
    await commit(store, { runs: [run(1), full], instances: [live], tries: [tried], outputs: [output] });
    expect(await store.runs.list({})).toEqual([full, run(1)]);
    expect(await store.instances.list({ runKeys: [1] })).toEqual([live]);
    expect(await store.instances.earlierTries(a(1))).toEqual([tried]);
    expect(await store.instances.outputs({ runKeys: [1] })).toEqual([output]);
  });

  test("a plain text field keeps all but NUL and lone surrogates, and is found by what was given", async () => {
    const store = await open();
    await commit(store, { runs: [run(1, { runId: AWKWARD, reason: AWKWARD }), run(2, { runId: "NULL" })] });
    for (const runIds of [[AWKWARD], [AWKWARD, "other"]]) {
      expect(await store.runs.list({ runIds })).toMatchObject([{ runId: AWKWARD_AS_TEXT, reason: AWKWARD_AS_TEXT }]);
    }
    expect(keysOf(await store.runs.list({ runIds: ["NULL", ""] }))).toEqual([2]);
  });

  test("a record replaces the one with its key, and the last of a commit wins", async () => {
    const store = await open();
    await commit(store, { runs: [run(1, { state: "queued" })], instances: [instance(1, "a", { token: "t" })] });
    const done = instance(1, "a", { state: "success" });
    await commit(store, { runs: [run(1, { state: "running" }), run(1)], instances: [instance(1, "a"), done] });
    expect(await store.runs.list({})).toEqual([run(1)]);
    expect(await store.instances.list({ runKeys: [1] })).toEqual([done]);
  });

  test("large commits keep every row", async () => {
    const store = await open();
    const instances = Array.from({ length: 2345 }, (_, mapIndex) => instance(1, "a", { mapIndex }));
    await commit(store, { instances });
    expect(await store.instances.list({ runKeys: [1] })).toEqual(instances);
    await commit(store, { removedInstances: instances.slice(1), removedOutputs: instances, removedOnce: instances });
    expect(await store.instances.list({ runKeys: [1] })).toEqual([instances[0]]);
  });

  test("a commit that fails leaves nothing, and the next one works", async () => {
    const store = await open();
    await commit(store, { runs: [run(1)], instances: [instance(1, "a")] });
    const sameInterval = run(2, { logicalDate: run(1).logicalDate });
    for (const clash of [sameInterval, run(2, { runId: "run_1" })]) {
      await expect(commit(store, { removedInstances: [a(1)], runs: [run(3), clash] })).rejects.toThrow(/unique/i);
    }
    await commit(store, { runs: [{ ...sameInterval, side: true }] });
    await commit(store, {});
    expect(keysOf(await store.runs.list({}))).toEqual([1, 2]);
    expect(await store.instances.list({ runKeys: [1] })).toHaveLength(1);
  });

  test("removals come before upserts, and each takes only its own kind", async () => {
    const store = await open();
    await commit(store, { instances: [instance(1, "a"), instance(2, "a")], outputs: [{ ...a(1), value: "1" }] });
    await store.once.put(a(1), "mail", "1");
    await store.once.put(a(2), "mail", "2");
    await commit(store, { removedInstances: [a(1)], removedOnce: [a(2)] });
    expect(await store.instances.list({ runKeys: [1, 2] })).toEqual([instance(2, "a")]);
    expect(await store.once.list([1, 2])).toEqual([{ ...a(1), key: "mail" }]);
    await commit(store, { removedOutputs: [a(1)], outputs: [{ ...a(1), value: "2" }] });
    expect(await store.instances.outputs({ runKeys: [1] })).toEqual([{ ...a(1), value: "2" }]);
  });

  test.each([{ removedRuns: [2] }, { removedDags: ["other"] }])("%j takes all that hangs on it", async (removal) => {
    const store = await open();
    for (const [index, dagId] of ["etl", "other"].entries()) {
      const key = index + 1;
      await store.catalog.save(loaded(dagId));
      await store.catalog.version(`${dagId}-1`);
      await commit(store, {
        runs: [run(key, { dagId })],
        instances: [instance(key, "a")],
        tries: [instance(key, "a")],
        outputs: [{ ...a(key), value: "1" }],
        callbacks: [callback(key + 10, key)],
        backfills: [sample.backfill(key + 20, { dagId })],
      });
      await store.once.put(a(key), "k", "1");
      void sample.log(store, key, "line");
    }
    await commit(store, removal);
    const held = async (key: number) => [
      await store.runs.count({ keys: [key] }),
      (await store.instances.list({ runKeys: [key] })).length,
      (await store.instances.earlierTries(a(key))).length,
      (await store.instances.outputs({ runKeys: [key] })).length,
      (await store.once.list([key])).length,
      (await store.callbacks.list({ runKey: key })).length,
      (await sample.logText(store, key)).length,
    ];
    expect(await held(1)).toEqual([1, 1, 1, 1, 1, 1, 4]);
    expect(await held(2)).toEqual([0, 0, 0, 0, 0, 0, 0]);
    expect(await store.lastIds()).toEqual({ run: 2, callback: 12, backfill: 22, assetEvent: 0 });
    const left = removal.removedDags ? 1 : 2;
    expect(await store.catalog.dags()).toHaveLength(left);
    expect(await store.catalog.files()).toHaveLength(left);
    expect(await store.backfills.list({})).toHaveLength(left);
    expect((await store.catalog.version("other-1")) === undefined).toBe(left === 1);
  });

  test("a met deadline drops only its run's untried deadline callbacks", async () => {
    const store = await open();
    const target = { kind: "dag", event: "deadline", index: 0 } as const;
    const lookalike = { kind: "task", taskId: '"event":"deadline"', event: "failure", index: 0 } as any;
    const callbacks = [
      callback(1, 1, { target }),
      callback(2, 1, { target, attempts: 1 }),
      callback(3, 1, { target: lookalike }),
      callback(4, 2, { target }),
    ];
    await commit(store, { callbacks, metDeadlines: [1] });
    expect((await store.callbacks.list({ states: ["dropped"] })).map(({ id }) => id)).toEqual([1]);
  });

  test("the loader and the engine each keep their own part of a DAG's row", async () => {
    const store = await open();
    await commit(store, { assetEvents: [{ id: 7, asset: "s3://a", at: 1, extra: null, source: null }] });
    await store.catalog.save(loaded("etl"));
    expect(await store.catalog.dag("etl")).toMatchObject({ paused: false, assetCursor: 7, lastScheduled: null });
    const interval = { start: 1, end: 2 };
    const progress = { dagId: "etl", paused: true, lastScheduled: interval, nextTick: interval as any, assetCursor: 9 };
    await commit(store, { dags: [progress, { ...progress, dagId: "gone" }] });
    const second = loaded("etl", 2);
    await store.catalog.save({ ...second, removedFiles: ["none.ts"] });
    expect(await store.catalog.dags()).toEqual([{ ...second.dags[0], ...progress, createdAt: 1 }]);
    expect(await store.catalog.files()).toEqual(second.files);
    expect(await store.catalog.version("etl-1")).toEqual(loaded("etl").versions[0]);
    expect(await store.catalog.bundle("etl-2")).toEqual(second.bundles[0]);
    await store.catalog.save({ bundles: [], versions: [], files: [], dags: [], removedFiles: ["etl.ts"] });
    expect(await store.catalog.files()).toEqual([]);
  });

  test("a DAG's latest versions stay in memory, and older ones are let go", async () => {
    const { catalog } = await open();
    const read = [];
    for (let number = 1; number <= 6; number++) {
      await catalog.save(loaded("etl", number));
      read.push(await catalog.version(`etl-${number}`));
    }
    expect(await catalog.version("etl-6")).toBe(read[5]);
    expect(await catalog.version("etl-1")).not.toBe(read[0]);
    expect(await catalog.version("etl-1")).toEqual(read[0]);
  });

  test("commands wait in order, once each, until a commit answers them", async () => {
    const store = await open();
    const envelope = (id: string) => ({ id, actor: AWKWARD, command: { type: "reload" as const } });
    for (const id of ["z", "a", "z", "m"]) await store.commands.enqueue(envelope(id), 1);
    expect(await store.commands.pending(2)).toEqual([envelope("z"), envelope("a")]);
    expect(await store.commands.reply("z")).toBeUndefined();
    await commit(store, { replies: ["z", "direct"].map((id) => ({ id, reply: { result: id }, at: 2 })) });
    await store.commands.enqueue(envelope("direct"), 3);
    expect(await store.commands.pending(9)).toEqual([envelope("a"), envelope("m")]);
    expect(await store.commands.reply("direct")).toEqual({ result: "direct" });
  });

  test("the default pool is always listed", async () => {
    const store = await open();
    const pool = (name: string) => ({ name, slots: 3, description: null });
    await commit(store, { pools: [pool("z"), pool("B"), pool("a")] });
    expect((await store.pools()).map(({ name, slots }) => name + slots)).toEqual(["B3", "a3", "default_pool-1", "z3"]);
    await commit(store, { removedPools: ["z", "B"], pools: [pool("default_pool")] });
    expect(await store.pools()).toEqual([pool("a"), pool("default_pool")]);
  });
}

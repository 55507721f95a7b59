import { expect, test } from "vitest";
import type { Store } from "../../src/model/store.ts";
import { backfill, callback, commit, HOUR, loaded, log, logText, run } from "./samples.ts";

const DAY = 24 * HOUR;

export function upkeepSuite(open: () => Promise<Store>): void {
  test("code goes a day after nothing needs it, and history stays", async () => {
    const store = await open();
    const edits = [1, 2, 3, 4, 5, 6];
    for (const edit of edits) await store.catalog.save(loaded("etl", edit));
    await commit(store, { runs: [run(1)], callbacks: [callback(1, 1, { bundle: "etl-2" })] });
    const bundlesAfterTidying = async (now: number) => {
      await store.upkeep.tidy({ now });
      const found = await Promise.all(edits.map((edit) => store.catalog.bundle(`etl-${edit}`)));
      return edits.filter((_, index) => found[index]);
    };
    expect(await bundlesAfterTidying(100 * DAY)).toEqual(edits);
    // Both were marked unused: one is loaded again, and a run begins on the other.
    await store.catalog.save({ ...loaded("etl", 3), dags: [], files: [] });
    await commit(store, { runs: [run(2, { version: "etl-4" })] });
    expect(await bundlesAfterTidying(101 * DAY)).toEqual(edits);
    expect(await bundlesAfterTidying(102 * DAY)).toEqual([1, 2, 3, 4, 6]);
    expect(await bundlesAfterTidying(103 * DAY)).toEqual([1, 2, 4, 6]);
    expect((await store.search.versions()).map(({ id }) => id)).toEqual(["etl-1", "etl-4", "etl-6"]);
    expect(await store.runs.count({})).toBe(2);
  });

  test("old replies go, and commands that wait stay", async () => {
    const store = await open();
    await store.commands.enqueue({ id: "waiting", actor: "ops", command: { type: "reload" } }, 0);
    const reply = (id: string, at: number) => ({ id, at, reply: { result: 1 } });
    const old = Array.from({ length: 2500 }, (_, n) => reply(`old ${n}`, 0));
    await commit(store, { replies: [reply("recent", 9 * DAY), ...old] });
    await store.upkeep.tidy({ now: 10 * DAY });
    const replies = await Promise.all(["recent", "old 0", "old 2499"].map((id) => store.commands.reply(id)));
    expect(replies).toEqual([{ result: 1 }, undefined, undefined]);
    expect(await store.commands.pending(9)).toHaveLength(1);
  });

  test("logs go without their run, or after the retention time if there is one", async () => {
    const store = await open();
    const keys = Array.from({ length: 250 }, (_, n) => n + 1);
    const special = { 2: { state: "running" }, 240: { endDate: 99 * DAY } } as any;
    await commit(store, { runs: keys.slice(1).map((key) => run(key, special[key])) });
    await Promise.all(keys.map((key) => log(store, key, "line")));
    const logged = async () => {
      const texts = await Promise.all(keys.map((key) => logText(store, key)));
      return keys.filter((_, index) => texts[index]);
    };
    await store.upkeep.tidy({ now: 100 * DAY });
    await store.upkeep.tidy({ now: 100 * DAY + 1, logRetentionMs: 2 * DAY, restMs: HOUR });
    expect(await logged()).toEqual(keys.slice(1));
    await store.upkeep.tidy({ now: 100 * DAY + HOUR, logRetentionMs: 2 * DAY, restMs: HOUR });
    expect(await logged()).toEqual([2, 240]);
  });

  test("removing history takes what was counted, and no id is given twice", async () => {
    const store = await open();
    const line = (at: number, dagId: string | null) => {
      return { at, actor: "ops", event: "clear", dagId, runId: null, taskId: null, detail: null };
    };
    await commit(store, {
      audit: [line(1, "etl"), line(1, null), line(1, "other"), line(10, "etl")],
      assetEvents: [..."abaaa"].map((asset, n) => ({ id: n + 1, asset, at: 1, extra: null, source: null })),
      backfills: [backfill(1), backfill(2, { endedAt: 1 }), backfill(3, { endedAt: 10 }), backfill(4, { endedAt: 1 })],
    });
    const range = { before: 10, assetEventsUpTo: 3, keptBackfills: [2] };
    const ofOther = { ...range, dagIds: ["other"], assetEventsUpTo: 0, keptBackfills: [] };
    expect(await store.upkeep.countHistory(ofOther)).toEqual({ auditLines: 1, assetEvents: 0, backfills: 0 });
    const counts = { auditLines: 3, assetEvents: 2, backfills: 1 };
    expect(await store.upkeep.countHistory(range)).toEqual(counts);
    expect(await store.upkeep.removeHistory(range)).toEqual(counts);
    expect((await store.assets.events({})).map(({ id }) => id)).toEqual([2, 4, 5]);
    expect((await store.backfills.list({})).map(({ id }) => id)).toEqual([1, 2, 3]);
    expect(await store.audit.list({})).toMatchObject([{ at: 10 }]);
    expect(await store.lastIds()).toMatchObject({ backfill: 4, assetEvent: 5 });
  });
}

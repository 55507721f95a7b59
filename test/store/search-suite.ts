import fc from "fast-check";
import { expect, test } from "vitest";
import type { Store } from "../../src/model/store.ts";
import { commit, instance, loaded, run } from "./samples.ts";

const STATES = ["success", "failed", "skipped", "upstream_failed", "running", "none"] as const;

/** Twelve runs of two DAGs. Every fourth is unfinished, and the others have true totals. */
function history() {
  const found = Array.from({ length: 12 }, (_, index) => {
    const key = index + 1;
    const cells = [
      ["a", -1],
      ["b", -1],
      ["m", 0],
      ["m", 1],
    ] as const;
    const instances = cells.map(([taskId, mapIndex], at) =>
      instance(key, taskId, {
        mapIndex,
        state: key === 7 ? STATES[3] : STATES[(key * (at + 1)) % (key % 4 === 0 ? 6 : key % 5 === 0 ? 4 : 3)],
        startDate: (key + at) % 3 === 0 ? null : (key * 7 + at) % 10,
      }),
    );
    const totals: any = { success: 0, failed: 0, skipped: 0, upstream_failed: 0, removed: 0, warnings: 0 };
    for (const { state } of instances) totals[state]++;
    const ending = key % 4 === 0 ? { state: "running" as const } : { totals };
    return { instances, run: run(key, { dagId: key % 3 ? "etl" : "Other", logicalDate: (key * 5) % 13, ...ending }) };
  });
  return { runs: found.map(({ run }) => run), instances: found.flatMap(({ instances }) => instances) };
}

export function searchSuite(open: () => Promise<Store>): void {
  test("any search of instances gives the page and the total that a plain scan would", async () => {
    const store = await open();
    const { runs, instances } = history();
    await commit(store, { runs, instances });
    const rows: any[] = instances.map((one) => {
      const { dagId, logicalDate } = runs[one.runKey - 1]!;
      return { ...one, dagId, logicalDate };
    });
    const field = fc.constantFrom("mapIndex", "startDate", "logicalDate", "runKey", "state");
    const searches = fc.record({
      where: fc.record(
        {
          dagId: fc.constantFrom({ oneOf: ["etl"] }, { like: "oTH_r" }),
          state: fc.record({ oneOf: fc.subarray([...STATES]) }),
          startDate: fc.record({ gte: fc.nat(9) }),
        },
        { requiredKeys: [] },
      ),
      order: fc.uniqueArray(fc.record({ field, descending: fc.boolean() }), {
        maxLength: 2,
        selector: (term) => term.field,
      }),
      limit: fc.nat(8),
      offset: fc.nat(26),
    });
    const property = fc.asyncProperty(searches, async (search: any) => {
      const { dagId, state, startDate } = search.where;
      const descending = search.order.at(-1)?.descending;
      const order = [...search.order, ...["runKey", "taskId", "mapIndex"].map((field) => ({ field, descending }))];
      const all = rows
        .filter((row) => !dagId || row.dagId === (dagId.like ? "Other" : "etl"))
        .filter((row) => !state || state.oneOf.includes(row.state))
        .filter((row) => !startDate || (row.startDate ?? -1) >= startDate.gte)
        .sort((a, b) => {
          const term = order.find(({ field }) => a[field] !== b[field]);
          return (a[term.field] ?? Infinity) < (b[term.field] ?? Infinity) !== Boolean(term.descending) ? -1 : 1;
        });
      const { total, records } = await store.search.instances(search);
      expect(total).toBe(all.length);
      expect(all.slice(search.offset, search.offset + search.limit)).toMatchObject(
        records.map(({ instance }) => instance),
      );
    });
    await fc.assert(property, { seed: 5, numRuns: 200 });
  });

  test("a run's cells are read again once it has been reopened", async () => {
    const store = await open();
    const ended = async (endDate: number, state: "failed" | "success") => {
      await commit(store, {
        runs: [run(1, { endDate })],
        instances: [instance(1, "a", { state }), instance(1, "m", { mapIndex: 0, state })],
      });
      return (await store.search.cells([run(1, { endDate })])).get(1);
    };
    expect(await ended(5, "failed")).toEqual({ taskIds: ["a"], codes: "8", mapped: new Map([["m", { failed: 1 }]]) });
    expect(await ended(6, "success")).toEqual({ taskIds: ["a"], codes: "7", mapped: new Map([["m", { success: 1 }]]) });
  });

  test("a version keeps its number when its code comes back", async () => {
    const store = await open();
    for (const update of [loaded("etl", 7), loaded("other"), loaded("etl", 3), loaded("etl", 7)])
      await store.catalog.save(update);
    expect(await store.search.versions(["etl"])).toMatchObject([
      { id: "etl-7", number: 1 },
      { id: "etl-3", number: 2 },
    ]);
  });
}

import { expect, test } from "vitest";
import { dagSpec, fail, openRig } from "../support/rig.ts";

const hold = () => "hold" as const;
const days = ["2026-03-09", "2026-03-10", "2026-03-11"];
const pool = (name: string, slots: number) => ({
  type: "set_pools" as const,
  pools: [{ name, slots, description: null }],
});

test("parallelism bounds all tries, and the heavier task goes first", async () => {
  const rig = await openRig(dagSpec({ a: [], b: { priorityWeight: 5 }, c: { priorityWeight: 3 } }), hold, {
    parallelism: 2,
  });
  await rig.run();
  expect(rig.live()).toEqual(["b", "c"]);
  await rig.finish("c");
  expect(rig.live()).toEqual(["b", "a"]);
});

test("maxActiveRuns starts runs oldest first", async () => {
  const rig = await openRig(dagSpec({ a: [] }, { maxActiveRuns: 1 }), hold);
  await rig.run(days.toReversed());
  expect(await rig.runStates()).toEqual(["running", "queued", "queued"]);
  await rig.finish("a");
  expect(await rig.runStates()).toEqual(["success", "running", "queued"]);
});

test("maxActiveTasks counts in a run, and maxActiveTisPerDag across runs", async () => {
  const rig = await openRig(
    dagSpec({ a: { maxActiveTisPerDag: 1 }, b: [], c: [], e: [] }, { maxActiveTasks: 2 }),
    hold,
  );
  await rig.run(days.slice(0, 2));
  expect(rig.live()).toEqual(["a", "b", "b", "c"]);
  await rig.finish("a");
  await rig.finish("c");
  expect(rig.live()).toEqual(["b", "b", "c", "a"]);
});

test("a pool counts slots, and a full one holds up no other", async () => {
  const rig = await openRig(dagSpec({ a: { pool: "p", poolSlots: 2 }, b: { pool: "p", poolSlots: 2 }, c: [] }), hold);
  await rig.do(pool("p", 3));
  await rig.run();
  expect(rig.live()).toEqual(["a", "c"]);
  await rig.do(pool("p", 4));
  expect(rig.live()).toEqual(["a", "c", "b"]);
});

test("a task says that its pool is missing or too small, and starts once that is mended", async () => {
  const rig = await openRig(dagSpec({ a: { pool: "p", poolSlots: 2 } }));
  await rig.run();
  expect((await rig.instances()).a).toMatchObject({ state: "scheduled", reason: "its pool p does not exist" });
  await rig.do(pool("p", 1));
  expect((await rig.instances()).a?.reason).toBe("it needs 2 of the slots of pool p, which has 1");
  await rig.do(pool("p", 2));
  expect(await rig.runStates()).toEqual(["success"]);
});

test.each(["killed", "marked", "cleared"])(
  "a slot is freed when its holder is %s, and not before the process is gone",
  async (how) => {
    const rig = await openRig(dagSpec({ holder: { pool: "p" }, waiter: { pool: "p" } }), hold);
    await rig.do(pool("p", 1));
    await rig.run();
    rig.obeysStops = false;
    if (how === "marked") await rig.mark("holder", "failed");
    if (how === "cleared") await rig.clear(["holder"]);
    expect(rig.ran()).toEqual(["holder"]);
    await rig.finish("holder", fail);
    if (how === "cleared") await rig.finish("holder");
    expect(rig.live()).toEqual(["waiter"]);
  },
);

test("runs that were each left half done do not go on side by side past maxActiveRuns", async () => {
  const rig = await openRig(dagSpec({ a: [] }, { maxActiveRuns: 1, schedule: { kind: "manual" } }), hold);
  await rig.run([days[0]!]);
  await rig.start();
  await rig.run([days[1]!]);
  await rig.start({ scope: "all" });
  await rig.flow();
  expect([await rig.runStates(), rig.live()]).toEqual([["running", "queued"], ["a"]]);
});

import { expect, test, vi } from "vitest";
import { type ChangeSet, DeposedError } from "../../src/model/store.ts";
import * as verdicts from "../../src/rules/verdict.ts";
import { dagSpec, ok, openRig, type Rig } from "../support/rig.ts";

vi.mock("../../src/rules/verdict.ts", { spy: true });

function withCommit(rig: Rig, commit: (changes: ChangeSet) => Promise<void>) {
  return rig.start({ store: { ...rig.store, commit } });
}

test("while commits fail nothing starts and it is said; then all goes on with no result lost", async () => {
  const rig = await openRig(dagSpec({ a: [], b: ["a"] }), ({ taskId }) => (taskId === "a" ? "hold" : ok()));
  let full = false;
  await withCommit(rig, (changes) => (full ? Promise.reject(new Error("disk is full")) : rig.store.commit(changes)));
  await rig.run();
  full = true;
  await rig.finish("a");
  await rig.pass("1m");
  expect([rig.ran(), rig.troubles.at(-1)]).toEqual([["a"], expect.stringContaining("disk is full")]);
  full = false;
  await rig.pass("1m");
  expect([rig.ran(), await rig.runStates(), rig.troubles.at(-1)]).toEqual([["a", "b"], ["success"], null]);
});

test("a tick that cannot be saved is trouble for as long as that lasts", async () => {
  const rig = await openRig(dagSpec({ a: [] }, { schedule: { kind: "cron", expression: "* * * * *" } }));
  await rig.start({ scope: "all", store: { ...rig.store, commit: () => Promise.reject(new Error("disk is full")) } });
  await rig.pass("2m");
  expect([...new Set(rig.troubles)]).toEqual([expect.stringContaining("disk is full")]);
});

test("a command that cannot be saved is refused, and says that nothing changed", async () => {
  const rig = await openRig(dagSpec({ a: [] }));
  await withCommit(rig, () => Promise.reject(new Error("disk is full")));
  const refused = expect(rig.create(["2026-03-09"])).rejects.toThrow("Nothing was changed: disk is full");
  await rig.pass("1m");
  await refused;
});

test("commits that succeed without saying so repeat no command and no try", async () => {
  const rig = await openRig(dagSpec({ a: [], b: ["a"] }));
  let commits = 0;
  await withCommit(rig, async (changes) => {
    await rig.store.commit(changes);
    if (commits++ % 2 === 0) throw new Error("connection lost");
  });
  const made = rig.create(["2026-03-09"]);
  await rig.pass("1m");
  expect(await made).toMatchObject([{ created: true }]);
  expect(rig.requests.map(({ taskId, tryNumber }) => `${taskId} ${tryNumber}`)).toEqual(["a 1", "b 1"]);
  expect(await rig.runStates()).toEqual(["success"]);
});

test("an engine that is deposed stops, and sends nothing", async () => {
  const rig = await openRig(dagSpec({ a: [] }));
  await withCommit(rig, () => Promise.reject(new DeposedError()));
  await expect(rig.create(["2026-03-09"])).rejects.toThrow("stopped");
  expect([await rig.engine.stopped, rig.ran()]).toEqual(["deposed", []]);
});

test("a run whose rules throw is set aside, the others go on, and a clear brings it back", async () => {
  const rig = await openRig(dagSpec({ a: [] }));
  vi.mocked(verdicts.verdictOf).mockImplementationOnce(() => {
    throw new Error("a fault");
  });
  await rig.run(["2026-03-09", "2026-03-10"]);
  expect(await rig.runs()).toMatchObject([
    { state: "running", reason: expect.stringContaining("a fault") },
    { state: "success" },
  ]);
  await rig.clear(["a"]);
  expect(await rig.runStates()).toEqual(["success", "success"]);
});

test("a drain lets running tries finish and starts no more; an interrupt leaves them to run again", async () => {
  const rig = await openRig(dagSpec({ a: [], b: ["a"] }), () => "hold");
  const [{ key }] = (await rig.run()) as any;
  const drained = rig.engine.drain();
  await rig.finish("a");
  await drained;
  expect(await rig.states()).toEqual({ a: "success", b: "scheduled" });
  await rig.start();
  await rig.do({ type: "watch", runKeys: [key], backfillIds: [] });
  await rig.engine.interrupt();
  expect((await rig.instances()).b).toMatchObject({ state: "scheduled", tryNumber: 1, token: null });
});

import { expect, test } from "vitest";
import { clean, previewClean } from "../../src/operations/clean.ts";
import { dagSpec, ok, openRig, type Rig } from "../support/rig.ts";

const contextOf = (rig: Rig): any => ({ store: rig.store, clock: rig.clock, actor: "ops", send: rig.send.bind(rig) });

async function everything(rig: Rig) {
  await rig.pass("1s");
  return previewClean(contextOf(rig), { before: rig.clock.now() });
}

test("a run that is cleared after the preview is not deleted under its tasks", async () => {
  const rig = await openRig(dagSpec({ a: [] }), ({ tryNumber }) => (tryNumber > 1 ? "hold" : ok()));
  const [, second] = await rig.run(["2026-03-07", "2026-03-08", "2026-03-09"]);
  const preview = await everything(rig);
  await rig.clear(["a"], { runIds: [second.runId] });
  await expect(clean(contextOf(rig), preview)).rejects.toThrow("cleared or marked meanwhile");
  await clean(contextOf(rig), await everything(rig));
  await rig.finish("a");
  expect(await rig.runStates()).toEqual(["success", "success"]);
});

test("asset events stay while a remaining run used them, or a DAG has yet to", async () => {
  const consumer = (id: string) => dagSpec({ a: [] }, { id, schedule: { kind: "assets", condition: { asset: "x" } } });
  const rig = await openRig(consumer("d"), undefined, { scope: "all" });
  await rig.define(consumer("paused"), { paused: true });
  const post = () => rig.do({ type: "post_asset_event", asset: "x", extra: null });
  const eventsAfterCleaning = async () => {
    await clean(contextOf(rig), await everything(rig));
    return (await rig.store.assets.events({})).map(({ id }) => id);
  };
  for (let count = 0; count < 3; count++) await post();
  expect(await eventsAfterCleaning()).toEqual([1, 2, 3]);
  await rig.do({ type: "pause", dagId: "paused", paused: false });
  expect(await eventsAfterCleaning()).toEqual([1, 2, 3]);
  await post();
  expect(await eventsAfterCleaning()).toEqual([4]);
});

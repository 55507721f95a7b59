import { expect, test } from "vitest";
import { dagSpec, fail, openRig, type Script, time } from "../support/rig.ts";
import { ask, date } from "./asking.ts";

const scheduled = (dag = {}, script?: Script) => openRig(dagSpec({ a: [] }, dag), script, { scope: "all" });

test.each<[object, string, string, RegExp]>([
  [{}, "2026-04-01", "next_tick", /due when its interval ends, at 2026-04-02T00:00:00\+00:00, in 12h$/],
  [{}, date, "schedule", /catchup is off/],
  [{ schedule: { kind: "cron", expression: "0 * * * *" } }, date, "schedule", /no run for 2026-03-09T00:00:00/],
  [{ startDate: time("2026-03-30") }, date, "schedule", /its startDate is 2026-03-30/],
  [{ endDate: time("2026-03-01") }, date, "schedule", /its endDate is 2026-03-01/],
  [{ schedule: { kind: "manual" } }, date, "schedule", /it has no schedule/],
])("%j on %s", async (dag, day, root, line) => {
  const rig = await scheduled(dag);
  await rig.flow();
  expect(await ask(rig, { date: day })).toMatchObject({ roots: [root], text: expect.stringMatching(line) });
});

test("with no date, the latest run and the next", async () => {
  const rig = await scheduled();
  await rig.flow();
  expect((await ask(rig)).roots).toEqual(["succeeded", "next_tick"]);
  expect((await ask(rig, { date: "2026-03-31T05:00" })).roots).toEqual(["succeeded"]);
  await rig.do({ type: "pause", dagId: "d", paused: true });
  expect((await ask(rig)).roots).toEqual(["succeeded", "paused"]);
});

test("a tick that is due, with no room or no scheduler", async () => {
  const full = await scheduled({ maxActiveRuns: 1, catchup: true, startDate: time("2026-03-01") }, () => "hold");
  await full.flow();
  expect((await ask(full, { date })).text).toMatch(
    /was due.*\n {2}maxActiveRuns of 1 is reached\n {4}run scheduled__2026-03-01/,
  );
  const alone = await openRig(dagSpec({ a: [] }), undefined, { scope: "commands" });
  expect(await ask(alone, {}, null)).toMatchObject({ roots: ["no_scheduler"], advice: ["start"] });
});

test("a missing asset leads to the failure of its producer", async () => {
  const condition = { allOf: [{ asset: "x" }, { asset: "y" }, { asset: "z" }] };
  const rig = await scheduled({ schedule: { kind: "assets", condition } }, () => fail);
  await rig.define(dagSpec({ make: { outlets: ["y"] } }, { id: "producer" }));
  await rig.do({ type: "post_asset_event", asset: "x", extra: null });
  const answer = await ask(rig);
  expect(answer.text).toMatch(/lacks y and z\n {2}y has no new event. producer.make/);
  expect([answer.roots, answer.advice.at(-1)]).toEqual([["error", "asset"], "assets post z"]);
});

test("a DAG whose file is gone", async () => {
  const rig = await openRig(dagSpec({ a: [] }));
  await rig.define(dagSpec({ a: [] }), { stale: true });
  expect((await ask(rig)).roots).toEqual(["removed"]);
});

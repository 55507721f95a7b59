import { expect, test } from "vitest";
import { LISTENER_EVENTS } from "../../src/model/spec.ts";
import { dagSpec, fail, ok, openRig } from "../support/rig.ts";

const manual = { schedule: { kind: "manual" } } as const;

test("a listener hears of a task's and a run's states in order", async () => {
  const spec = dagSpec({ a: [] });
  const rig = await openRig(spec);
  await rig.define(spec, { listeners: [[...LISTENER_EVENTS]] });
  await rig.run();
  expect(rig.fired().filter((name) => name.startsWith("a "))).toEqual([
    "a onTaskInstanceRunning",
    "a onTaskInstanceSuccess",
  ]);
  expect(rig.fired().filter((name) => name.startsWith("run "))).toEqual(["run onDagRunRunning", "run onDagRunSuccess"]);
});

test("a callback that fails is tried again, changes no state, and is kept with its error", async () => {
  const rig = await openRig(dagSpec({ a: { callbacks: { success: 1 } } }));
  rig.onCallback = () => "Slack is down";
  await rig.run();
  await rig.pass("1h");
  expect(await rig.store.callbacks.list({})).toMatchObject([{ state: "failed", attempts: 5, error: "Slack is down" }]);
  expect(await rig.runStates()).toEqual(["success"]);
});

test("a callback that was under way in a crash fires after the restart", async () => {
  const rig = await openRig(dagSpec({ a: { callbacks: { failure: 1 } } }, manual), () => fail);
  rig.onCallback = () => new Promise(() => {});
  await rig.run();
  rig.onCallback = () => null;
  await rig.start({ scope: "all" });
  await rig.engine.idle();
  expect(await rig.store.callbacks.list({})).toMatchObject([
    { state: "done", facts: { logUrl: expect.stringContaining("/tasks/a") } },
  ]);
});

test("more callbacks than are read at once all fire", async () => {
  const tasks = Object.fromEntries(
    Array.from({ length: 100 }, (_, nth) => [`t${nth}`, { kind: "empty" as const, callbacks: { success: 6 } }]),
  );
  const rig = await openRig(dagSpec(tasks));
  await rig.run();
  await rig.engine.idle();
  expect(new Set(rig.callbacks.map(({ id }) => id)).size).toBe(600);
  expect(rig.callbacks).toHaveLength(600);
});

test("a deadline alerts on a run that has not succeeded, even one that never started, and stops nothing", async () => {
  const options = {
    schedule: { kind: "cron", expression: "0 * * * *" },
    maxActiveRuns: 1,
    deadlineMs: 600_000,
    callbacks: { deadline: 1 },
  } as const;
  const rig = await openRig(dagSpec({ a: [] }, options), () => "hold", { scope: "all" });
  await rig.pass("70m");
  expect(rig.callbacks.map(({ facts }) => facts.reason)).toEqual([
    "at its deadline the run is running",
    "at its deadline the run is queued",
  ]);
  rig.script = () => ok();
  await rig.finish("a");
  await rig.pass("3h");
  expect([rig.callbacks.length, new Set(await rig.runStates())]).toEqual([2, new Set(["success"])]);
});

test("a deadline alerts on a run that is due behind a queue of other runs", async () => {
  const spec = dagSpec({ a: [] }, { maxActiveRuns: 1, deadlineMs: 600_000, callbacks: { deadline: 1 } });
  const rig = await openRig(spec, undefined, { scope: "all" });
  await rig.run(["2026-03-09", "2026-03-10"]);
  rig.script = () => "hold";
  await rig.clear(["a"]);
  await rig.pass("3d");
  expect(rig.callbacks.map(({ facts }) => facts.runId)).toEqual(["scheduled__2026-04-01T00:00:00+00:00"]);
  expect(await rig.runStates()).toEqual(["running", "queued", "queued", "queued"]);
});

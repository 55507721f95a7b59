import { expect, test, vi } from "vitest";
import type { TaskSpec } from "../../src/model/spec.ts";
import { blockedRuns } from "../../src/operations/blocked.ts";
import { dagSpec, fail, ok, openRig, time } from "../support/rig.ts";
import { ask, contextOf, date, days, HOUR, obey, RUN, ran } from "./asking.ts";

test("a running try, a retry and a reschedule, through the tasks between", async () => {
  const outcomes = { a: "hold", b: fail, c: { kind: "reschedule", delayMs: HOUR, reason: "no file" } } as const;
  const rig = await ran({ a: [], b: { retries: 1 }, c: [], mid: ["a", "b"], end: ["mid", "c"] }, outcomes);
  await rig.pass("1m");
  expect(
    (await ask(rig, { taskId: "end", date })).text,
  ).toBe(`end has not started: it needs all_success, and waits for mid and c
  mid has not started: it needs all_success, and waits for a and b
    a is running: try 1 began 1m ago, with a timeout of 1d
    b is up_for_retry: Error: boom (retry 1 of 1 after 5m). It is due at 2026-04-01T12:05:00+00:00, in 4m
  c is up_for_reschedule: no file (again after 1h). It is due at 2026-04-01T13:00:00+00:00, in 59m`);
  expect(await blockedRuns(contextOf(rig), {}, false)).toBeUndefined();
});

test("a pool that is missing, too small, or held by another DAG", async () => {
  const rig = await ran({ a: { pool: "db", poolSlots: 2 } });
  expect(await ask(rig, { date })).toMatchObject({ roots: ["pool"], advice: ["pools set db 2"] });
  await rig.define(dagSpec({ hog: { pool: "db" } }, { id: "other" }));
  await rig.do({ type: "set_pools", pools: [{ name: "db", slots: 1, description: null }] });
  expect((await blockedRuns(contextOf(rig), {}, false))![0]!.reason).toMatch(
    /needs 2 of the slots of pool db, which has 1/,
  );
  rig.script = () => "hold";
  await rig.run([date], "other");
  await rig.do({ type: "set_pools", pools: [{ name: "db", slots: 2, description: null }] });
  const { text, advice } = await ask(rig, { taskId: "a", date });
  expect([text, advice]).toEqual([
    `a is scheduled: its pool db is full, held by other.hog (${RUN})`,
    ["pools set db 3"],
  ]);
});

test("maxActiveTasks", async () => {
  const rig = await ran({ a: [], b: [] }, { a: "hold" }, { maxActiveTasks: 1 });
  expect((await ask(rig, { taskId: "b", date })).text).toBe(
    "b is scheduled: maxActiveTasks of 1 is reached, held by a",
  );
});

test.each<[string, Partial<TaskSpec>, object, RegExp]>([
  [
    "maxActiveTisPerDag",
    { maxActiveTisPerDag: 1 },
    {},
    /maxActiveTisPerDag of 1 is reached, held by a \(manual__2026-03-09/,
  ],
  [
    "maxActiveRuns",
    {},
    { maxActiveRuns: 1 },
    /its run is queued\n {2}maxActiveRuns of 1 is reached\n.*03-09.* is running.*\n +a is/,
  ],
  ["taskCatchup", { taskCatchup: true }, {}, /held by taskCatchup: a has not finished in the earlier run.*\n {2}a is/],
])("%s", async (_, a, dag, line) => {
  const rig = await ran({ a }, { a: "hold" }, dag);
  await rig.run(["2026-03-10"]);
  expect((await ask(rig, { taskId: "a", date: "2026-03-10" })).text).toMatch(line);
});

test("the scheduler's parallelism", async () => {
  const rig = await ran({ a: [], b: [] }, { a: "hold" }, {}, { parallelism: 1 });
  const leader = { ...(await rig.store.leader())!, parallelism: 1 };
  rig.store.leader = async () => leader;
  expect((await ask(rig, { taskId: "b", date })).text).toMatch(/parallelism of 1 is reached, held by d.a$/);
});

test("waitForDownstream", async () => {
  const rig = await ran({ a: { dependsOnPast: true, waitForDownstream: true }, b: ["a"] }, { b: fail });
  await rig.run(["2026-03-10"]);
  expect((await ask(rig, { taskId: "a", date: "2026-03-10" })).text).toMatch(
    /waitForDownstream: b failed.*\n {2}b failed: Error/,
  );
});

test("a long dependsOnPast chain leads to its first failure, whose command frees it", async () => {
  const rig = await openRig(dagSpec({ a: { dependsOnPast: true } }, { maxActiveRuns: 150 }), () => fail);
  const dates = days(200);
  await rig.run(dates);
  const answer = await ask(rig, { date: dates[150] });
  expect(answer.lines.slice(2).map(({ text }) => text)).toEqual([
    "it is held like that in 149 runs, the oldest by dependsOnPast: a failed in the earlier run manual__2020-01-01T00:00:00+00:00",
    "a failed: Error: boom",
  ]);
  expect((await ask(rig, { date: dates[199] })).roots).toEqual(["error"]);
  expect(await blockedRuns(contextOf(rig), {}, false)).toHaveLength(151);
  rig.script = () => ok();
  await obey(rig, answer);
  expect(new Set(await rig.runStates())).toEqual(new Set(["success"]));
});

test("a paused DAG, and a paused backfill", async () => {
  const rig = await ran({ a: [], b: ["a"] }, { a: "hold" });
  await rig.do({ type: "pause", dagId: "d", paused: true });
  await rig.finish("a");
  expect(await ask(rig, { taskId: "b", date })).toMatchObject({ roots: ["paused"], advice: ["dags unpause d"] });
  await rig.do({ type: "pause", dagId: "d", paused: false });

  await rig.start({ scope: "all" });
  const from = time("2026-01-01");
  const request = {
    dagId: "d",
    from,
    to: from + 24 * HOUR,
    total: 2,
    reprocess: "none",
    backwards: false,
    maxActiveRuns: 1,
    conf: null,
  } as const;
  rig.script = ({ logicalDate }) => (logicalDate === from ? fail : "hold");
  const { id } = await rig.do({ type: "create_backfill", ...request });
  await rig.do({ type: "steer_backfill", id, action: "pause" });
  await rig.clear(["a"], { from, to: from });
  expect((await ask(rig, { date: "2026-01-01" })).advice).toEqual([`backfill resume ${id}`]);
});

test("no scheduler, for a run that has not begun and for a try that died with it", async () => {
  const rig = await ran({ a: [] }, { a: "hold" });
  await rig.pass("1s");
  await rig.kill();
  expect((await ask(rig, { taskId: "a", date }, null)).text).toMatch(
    /ended with its scheduler\n {2}no scheduler is running$/,
  );
  await rig.start({ scope: "commands" });
  await rig.create(["2026-03-10"]);
  expect((await ask(rig, { date: "2026-03-10" }, null)).advice).toEqual([
    `run d --run-id ${RUN.replace("09", "10")}`,
    "start",
  ]);
});

test("no worker on the queue, only busy ones, or one that has gone silent", async () => {
  const [start, connect] = [vi.fn(), vi.fn()];
  const executor = () => ({ outlivesScheduler: true, start, connect, async close() {} });
  const rig = await ran({ a: { executor: "bullmq", queue: "gpu" } }, {}, {}, { executor });
  const now = rig.clock.now();
  const worker = {
    id: "1",
    name: "w",
    capacity: 1,
    running: 1,
    draining: false,
    startedAt: now,
    seenAt: now,
    beats: 1,
    timeoutMs: 30_000,
  };
  await rig.store.remote.beat({ ...worker, queues: ["default"] });
  expect(await ask(rig, { date })).toMatchObject({ roots: ["no_worker"], advice: ["worker --queues gpu"] });
  await rig.store.remote.beat({ ...worker, id: "2", queues: ["gpu"] });
  expect((await ask(rig, { date })).text).toMatch(/every worker of queue gpu is busy \(w\)/);
  connect.mock.calls[0]![0].started(start.mock.calls[0]![0].token, "w");
  await rig.pass("1m");
  expect((await ask(rig, { date })).text).toMatch(/its worker w has gone silent/);
});

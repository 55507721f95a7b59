import { describe, expect, test } from "vitest";
import type { Command } from "../../src/model/commands.ts";
import { dagSpec, fail, ok, openRig, type Rig, time } from "../support/rig.ts";

const all = { scope: "all" } as const;
const cron = (expression: string) => ({ schedule: { kind: "cron", expression } }) as const;
const starts = async (rig: Rig, dagId = "d") =>
  (await rig.runs(dagId)).map((run) => new Date(run.logicalDate).toISOString().slice(5, 16));
const pause = (paused: boolean) => ({ type: "pause", dagId: "d", paused }) as const;

describe("the schedule", () => {
  test("runs the latest complete interval, then each one as it ends", async () => {
    const rig = await openRig(dagSpec({ a: [] }, cron("0 * * * *")), undefined, all);
    await rig.pass("2h");
    expect(await starts(rig)).toEqual(["04-01T11:00", "04-01T12:00", "04-01T13:00"]);
    expect((await rig.runs())[2]).toMatchObject({
      runId: "scheduled__2026-04-01T13:00:00+00:00",
      startDate: time("2026-04-01T14:00"),
    });
    expect((await rig.store.catalog.dag("d"))?.nextTick?.runAfter).toBe(time("2026-04-01T15:00"));
  });

  test("catches up no faster than maxActiveRuns allows, ends at endDate, and leaves an interval that has its run", async () => {
    const spec = dagSpec(
      { a: [] },
      { catchup: true, maxActiveRuns: 2, startDate: time("2026-03-01"), endDate: time("2026-03-05") },
    );
    const rig = await openRig(spec);
    await rig.run(["2026-03-02"]);
    rig.script = () => "hold";
    await rig.start(all);
    await rig.flow();
    expect(await rig.runStates()).toEqual(["running", "success", "running"]);
    rig.script = () => ok();
    await rig.finish("a");
    await rig.finish("a");
    await rig.pass("3d");
    expect((await rig.runs()).map(({ type }) => type)).toEqual([
      "scheduled",
      "manual",
      "scheduled",
      "scheduled",
      "scheduled",
    ]);
  });

  test.each(["paused", "down", "asleep"])("makes one run after being %s for five minutes", async (how) => {
    const rig = await openRig(dagSpec({ a: [] }, cron("* * * * *")), undefined, { ...all, pollMs: 500 });
    await rig.flow();
    if (how === "asleep") rig.clock.jump(300_000);
    else {
      await (how === "paused" ? rig.do(pause(true)) : rig.start({ scope: "commands" }));
      await rig.pass("5m");
      await (how === "paused" ? rig.do(pause(false)) : rig.start(all));
    }
    await rig.pass("1s");
    expect(await starts(rig)).toEqual(["04-01T11:59", "04-01T12:04"]);
  });

  test("repeats nothing when the clock is set back or the schedule is edited", async () => {
    const rig = await openRig(dagSpec({ a: [] }, cron("0 * * * *")), undefined, { ...all, pollMs: 600_000 });
    await rig.flow();
    rig.clock.jump(-3 * 3_600_000);
    await rig.pass("3h");
    await rig.define(dagSpec({ a: [] }, cron("*/30 * * * *")));
    await rig.pass("1h");
    expect(await starts(rig)).toEqual(["04-01T11:00", "04-01T12:00", "04-01T12:30"]);
  });

  test("stops for a DAG whose file is gone, and one that is deleted leaves nothing", async () => {
    const spec = dagSpec({ a: [] });
    const rig = await openRig(spec, undefined, all);
    await rig.define(spec, { stale: true });
    await rig.pass("3d");
    expect(await starts(rig)).toEqual(["03-31T00:00"]);
    await rig.do({ type: "delete_dag", dagId: "d" });
    expect([await rig.runs(), await rig.store.catalog.dags()]).toEqual([[], []]);
  });

  test("a pause holds every run and says so; only one that a person then triggers goes", async () => {
    const rig = await openRig(
      dagSpec({ a: [], b: ["a"] }),
      ({ runType, taskId }) => (runType === "scheduled" && taskId === "a" ? "hold" : ok()),
      all,
    );
    await rig.do(pause(true));
    await rig.finish("a");
    await rig.run(["2026-03-09"]);
    expect(await rig.runs()).toMatchObject([{ state: "success" }, { state: "running", reason: "its DAG is paused" }]);
    await rig.clear(["b"]);
    expect(await rig.runs()).toMatchObject([{ state: "queued", reason: "its DAG is paused" }, { state: "running" }]);
    await rig.do(pause(false));
    expect(await rig.runs()).toMatchObject([
      { state: "success", reason: null },
      { state: "success", reason: null },
    ]);
  });

  test("a run that a pause holds gives its slot to one that a person triggers", async () => {
    const rig = await openRig(dagSpec({ a: [], b: ["a"] }, { maxActiveRuns: 1 }), () => "hold", all);
    await rig.do(pause(true));
    await rig.run(["2026-03-09"]);
    expect(await rig.runStates()).toEqual(["queued", "running"]);
    await rig.finish("a");
    expect(await rig.runs()).toMatchObject([{ state: "running" }, { state: "queued", reason: "its DAG is paused" }]);
    rig.script = () => ok();
    await rig.finish("a");
    await rig.do(pause(false));
    expect([await rig.runStates(), rig.ran()]).toEqual([
      ["success", "success"],
      ["a", "a", "b", "b"],
    ]);
  });
});

describe("backfills", () => {
  const later = { endDate: time("2026-03-10"), startDate: time("2026-03-01") };
  const backfill = (more: Partial<Command<"create_backfill">> = {}): Command<"create_backfill"> => ({
    type: "create_backfill",
    dagId: "d",
    from: time("2026-03-01"),
    to: time("2026-03-04"),
    reprocess: "none",
    backwards: false,
    maxActiveRuns: 2,
    conf: null,
    total: 4,
    ...more,
  });
  const daysRun = (rig: Rig) => rig.requests.map(({ logicalDate }) => new Date(logicalDate).getUTCDate());

  test.each([
    ["none", [3, 4], 2],
    ["failed", [2, 3, 4], 1],
    ["completed", [1, 2, 3, 4], 0],
  ] as const)("reprocess %s", async (reprocess, ran, passedOver) => {
    const rig = await openRig(
      dagSpec({ a: [] }, later),
      ({ logicalDate }) => (logicalDate === time("2026-03-02") ? fail : ok()),
      all,
    );
    await rig.run(["2026-03-01", "2026-03-02"]);
    await rig.do(backfill({ reprocess }));
    expect(daysRun(rig).slice(2)).toEqual(ran);
    expect(await rig.store.backfills.list({})).toMatchObject([{ state: "completed", passedOver }]);
  });

  test("go backwards, make only the runs that can start, and go on after a restart", async () => {
    const rig = await openRig(dagSpec({ a: [] }, later), () => "hold", all);
    await rig.do(backfill({ backwards: true, maxActiveRuns: 1 }));
    expect(await starts(rig)).toEqual(["03-04T00:00"]);
    rig.script = () => ok();
    await rig.start(all);
    await rig.flow();
    expect(daysRun(rig)).toEqual([4, 4, 3, 2, 1]);
  });

  test("pause, resume and cancel leave started runs alone", async () => {
    const rig = await openRig(dagSpec({ a: [] }, later), () => "hold", all);
    const { id } = await rig.do(backfill({ maxActiveRuns: 1 }));
    await expect(rig.send(backfill())).rejects.toThrow("millrace backfill cancel 1");
    await rig.do({ type: "steer_backfill", id, action: "pause" });
    await rig.finish("a");
    expect(await rig.runStates()).toEqual(["success"]);
    await rig.do({ type: "steer_backfill", id, action: "resume" });
    await rig.do({ type: "steer_backfill", id, action: "cancel" });
    await rig.finish("a");
    expect(await rig.runStates()).toEqual(["success", "success"]);
  });

  test("yield to other runs", async () => {
    const rig = await openRig(dagSpec({ a: [] }, later), () => "hold", { ...all, parallelism: 1 });
    await rig.do(backfill());
    await rig.run(["2026-03-09"]);
    await rig.finish("a");
    expect(daysRun(rig)).toEqual([1, 9]);
  });
});

describe("assets", () => {
  const consumer = (condition: any) =>
    dagSpec({ use: [] }, { id: "c", maxActiveRuns: 1, schedule: { kind: "assets", condition } });
  const post = (asset: string) => ({ type: "post_asset_event", asset, extra: null }) as const;
  const producer = dagSpec({ make: { outlets: ["x"] } }, { schedule: { kind: "manual" } });

  test("allOf waits for each asset, and only a success updates one", async () => {
    const rig = await openRig(
      producer,
      ({ tryNumber, taskId }) => (taskId === "make" && tryNumber === 1 ? fail : ok()),
      all,
    );
    await rig.define(consumer({ allOf: [{ asset: "x" }, { asset: "y" }] }));
    await rig.do(post("y"));
    await rig.run();
    expect(await rig.runs("c")).toEqual([]);
    await rig.clear(["make"]);
    await rig.do(post("y"));
    expect(await rig.runs("c")).toMatchObject([{ type: "asset_triggered", state: "success", assetEvents: [0, 2] }]);
  });

  test("no event is lost or used twice, while the consumer is busy or the scheduler is down", async () => {
    const rig = await openRig(producer, () => "hold", all);
    await rig.define(consumer({ anyOf: [{ asset: "x" }, { asset: "y" }] }));
    for (const asset of ["x", "y", "x"]) await rig.do(post(asset));
    await rig.finish("use");
    await rig.finish("use");
    await rig.start({ scope: "commands" });
    await rig.do(post("y"));
    await rig.start(all);
    await rig.flow();
    expect((await rig.runs("c")).map(({ assetEvents }) => assetEvents)).toEqual([
      [0, 1],
      [1, 3],
      [3, 4],
    ]);
  });
});

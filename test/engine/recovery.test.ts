import { describe, expect, test } from "vitest";
import { dagSpec, fail, ok, openRig, time } from "../support/rig.ts";

const days = ["2026-03-09", "2026-03-10", "2026-03-11"];
const failsFirst = (id: string) => (request: any) => (request.taskId === id && request.tryNumber === 1 ? fail : ok(1));
const codes = ({ warnings }: any) => warnings.map(({ code }: any) => code);

describe("clearing", () => {
  test("without Downstream warns and leaves the run failed; with it the run turns green", async () => {
    const rig = await openRig(dagSpec({ a: [], b: ["a"] }), failsFirst("a"));
    await rig.run();
    expect(codes(await rig.clear(["a"]))).toEqual(["cannot_recover"]);
    expect([await rig.states(), await rig.runStates()]).toEqual([{ a: "success", b: "upstream_failed" }, ["failed"]]);
    expect(codes(await rig.clear(["a"], { downstream: true }))).toEqual(["not_idempotent"]);
    expect(await rig.runStates()).toEqual(["success"]);
    expect(await rig.store.audit.list({ dagId: "d" })).toMatchObject(
      ["clear", "clear", "trigger"].map((event) => ({ event, actor: "tester" })),
    );
  });

  test.each([
    [{}, [1, 2, 1]],
    [{ past: true }, [2, 2, 1]],
    [{ future: true }, [1, 2, 2]],
  ])("one date widened by %o", async (widening, tries) => {
    const rig = await openRig(dagSpec({ a: [] }));
    await rig.run(days);
    await rig.clear(["a"], { from: time(days[1]!), to: time(days[1]!), ...widening });
    expect(await Promise.all([0, 1, 2].map(async (nth) => (await rig.instances(nth)).a?.tryNumber))).toEqual(tries);
  });

  test("a task that leaves the DAG loses its output, so that it cannot come back with it", async () => {
    const rig = await openRig(dagSpec({ a: [], b: [] }), () => ok(1));
    const [{ key }] = (await rig.run()) as any;
    await rig.define(dagSpec({ b: [] }));
    await rig.clear(["b"]);
    expect(await rig.store.instances.outputs({ runKeys: [key] })).toMatchObject([{ taskId: "b" }]);
  });

  test("drops the output", async () => {
    const rig = await openRig(dagSpec({ a: [] }), ({ tryNumber }) => (tryNumber === 1 ? ok(1) : fail));
    const runKeys = (await rig.run()).map(({ key }) => key);
    expect(await rig.store.instances.outputs({ runKeys })).toHaveLength(1);
    await rig.clear(["a"]);
    expect(await rig.store.instances.outputs({ runKeys })).toEqual([]);
  });

  test("stops a running try, ignores its result, and starts the new one only after it is gone", async () => {
    const rig = await openRig(dagSpec({ a: [], b: ["a"] }), () => "hold");
    rig.obeysStops = false;
    await rig.run();
    await rig.clear(["a"]);
    expect([await rig.states(), rig.stops, rig.ran()]).toEqual([{ a: "restarting", b: "none" }, ["a"], ["a"]]);
    await rig.finish("a", ok("stale"));
    expect(rig.requests.map(({ taskId, tryNumber }) => `${taskId} ${tryNumber}`)).toEqual(["a 1", "a 2"]);
  });

  test("a task on the path not taken is skipped again, unrun", async () => {
    const spec = dagSpec({ pick: { kind: "branch" }, left: ["pick"], right: ["pick"] });
    const rig = await openRig(spec, () => ({ kind: "success", choice: ["left"] }));
    await rig.run();
    await rig.clear(["right"]);
    expect((await rig.instances()).right).toMatchObject({ state: "skipped", tryNumber: 0, reason: "pick chose left" });
  });

  test("moves the run to the newest code, which a run otherwise never leaves", async () => {
    const rig = await openRig(dagSpec({ a: [], old: [], end: ["a", "old"] }), ({ taskId }) =>
      taskId === "old" ? fail : undefined,
    );
    await rig.run();
    await rig.define(dagSpec({ a: [], fresh: [], end: ["a", "fresh"] }));
    expect(await rig.states()).toEqual({ a: "success", old: "failed", end: "upstream_failed" });
    await rig.clear(["end"]);
    expect(await rig.states()).toEqual({ a: "success", old: "removed", fresh: "success", end: "success" });
    expect(await rig.runStates()).toEqual(["success"]);
    expect(rig.requests.at(-1)?.bundle).not.toBe(rig.requests[0]?.bundle);
  });

  test("--reset-once renews the idempotency key and forgets what once() remembered", async () => {
    const rig = await openRig(dagSpec({ a: { idempotent: true } }));
    const [{ key }] = (await rig.run()) as any;
    await rig.store.once.put({ runKey: key, taskId: "a", mapIndex: -1 }, "mail", "1");
    expect(codes(await rig.clear(["a"]))).toEqual(["once"]);
    await rig.clear(["a"], { resetOnce: true });
    await rig.clear(["a"]);
    expect(rig.requests.map(({ onceEpoch }) => onceEpoch)).toEqual([undefined, undefined, 1, 1]);
    expect(await rig.store.once.list([key])).toEqual([]);
  });

  test("warns of work that would run after its teardown", async () => {
    const spec = dagSpec({
      up: { kind: "setup" },
      work: ["up"],
      down: { kind: "teardown", upstream: ["up", "work"], setups: ["up"], triggerRule: "all_done_setup_success" },
    });
    const rig = await openRig(spec, failsFirst("work"));
    await rig.run();
    expect(codes(await rig.clear(["work"], { onlyFailed: true }))).toEqual(["after_teardown"]);
  });

  test("a command that is sent twice is carried out once", async () => {
    const rig = await openRig(dagSpec({ a: [] }));
    await rig.run();
    const envelope = { id: "same", actor: "tester", command: { type: "clear", dagId: "d" } } as const;
    const first = await rig.engine.submit(envelope);
    await rig.flow();
    expect(await rig.engine.submit(envelope)).toEqual(first);
    await rig.flow();
    expect(rig.ran()).toEqual(["a", "a"]);
  });
});

describe("marking", () => {
  test("success frees the failed downstream, and keeps the failed try", async () => {
    const rig = await openRig(dagSpec({ a: { callbacks: { success: 1 } }, b: ["a"] }), failsFirst("a"));
    const [{ key }] = (await rig.run()) as any;
    await rig.mark("a", "success");
    expect([await rig.states(), await rig.runStates(), rig.fired()]).toEqual([
      { a: "success", b: "success" },
      ["success"],
      [],
    ]);
    expect(await rig.store.instances.earlierTries({ runKey: key, taskId: "a", mapIndex: -1 })).toMatchObject([
      { state: "failed" },
    ]);
  });

  test("changes a finished run's outcome at once, with no scheduler, and not its duration", async () => {
    const rig = await openRig(dagSpec({ a: [] }));
    await rig.run();
    const endDate = rig.clock.now();
    await rig.pass("1d");
    await rig.start({ scope: "commands" });
    await rig.mark("a", "failed");
    expect(await rig.runs()).toMatchObject([{ state: "failed", endDate }]);
  });

  const withCleanups = {
    up: { kind: "setup" as const },
    slow: ["up"],
    next: ["slow"],
    notice: { upstream: ["slow"], triggerRule: "all_done" as const },
    down: {
      kind: "teardown" as const,
      upstream: ["up", "slow"],
      setups: ["up"],
      triggerRule: "all_done_setup_success" as const,
    },
  };
  const slowAtFirst = ({ taskId, tryNumber }: any) => (taskId === "slow" && tryNumber === 1 ? "hold" : ok());

  test("a run failed: it stays failed, only teardowns start, and clearing the failed resumes it", async () => {
    const rig = await openRig(dagSpec(withCleanups), slowAtFirst);
    const [{ runId }] = (await rig.run()) as any;
    await rig.do({ type: "mark_run", dagId: "d", runId, state: "failed" });
    expect(await rig.states()).toEqual({
      up: "success",
      slow: "failed",
      next: "upstream_failed",
      notice: "upstream_failed",
      down: "success",
    });
    expect(await rig.runs()).toMatchObject([
      { state: "failed", reason: "was marked failed by tester", endDate: rig.clock.now() },
    ]);
    await rig.do({ type: "clear", dagId: "d", onlyFailed: true });
    expect([rig.ran().slice(3), await rig.runStates()]).toEqual([["slow", "next", "notice"], ["success"]]);
  });

  test("a run success: its tries are stopped, and what was set up is torn down", async () => {
    const rig = await openRig(dagSpec(withCleanups), slowAtFirst);
    const [{ runId }] = (await rig.run()) as any;
    await rig.do({ type: "mark_run", dagId: "d", runId, state: "success" });
    expect([new Set(Object.values(await rig.states())), rig.ran()]).toEqual([
      new Set(["success"]),
      ["up", "slow", "down"],
    ]);
  });

  test("a run that has not started starts no teardown beside the active one", async () => {
    const rig = await openRig(dagSpec({ down: { kind: "teardown" } }, { maxActiveRuns: 1 }), () => "hold");
    const [, { runId }] = (await rig.run(days.slice(0, 2))) as any;
    await rig.do({ type: "mark_run", dagId: "d", runId, state: "failed" });
    expect([rig.ran(), await rig.states(1)]).toEqual([["down"], { down: "upstream_failed" }]);
  });

  test("a run is deleted only when none of its tries is live", async () => {
    const rig = await openRig(dagSpec({ a: [] }), () => "hold");
    const [{ runId }] = (await rig.run()) as any;
    await expect(rig.send({ type: "delete_run", dagId: "d", runId })).rejects.toThrow("a is still running");
    await expect(rig.send({ type: "delete_dag", dagId: "d" })).rejects.toThrow("a is still running");
    await rig.finish("a");
    await rig.do({ type: "delete_run", dagId: "d", runId });
    expect(await rig.runs()).toEqual([]);
  });
});

describe("dagrunTimeout", () => {
  const tasks = {
    slow: { retries: 3, callbacks: { failure: 1 } },
    next: ["slow"],
    tidy: { upstream: ["next"], triggerRule: "all_done" as const },
  };
  const spec = dagSpec(tasks, { dagrunTimeoutMs: 60_000, callbacks: { failure: 1 } });

  test("fails what has started with one callback, spares cleanups, and clearing the failed resumes the run", async () => {
    const rig = await openRig(spec, ({ taskId, tryNumber }) => (taskId === "slow" && tryNumber === 1 ? "hold" : ok()));
    await rig.run();
    await rig.pass("1h");
    expect(await rig.instances()).toMatchObject({
      slow: { state: "failed", reason: "its run passed its dagrunTimeout of 1m" },
      next: { state: "upstream_failed" },
      tidy: { state: "success" },
    });
    expect([rig.fired(), await rig.runStates()]).toEqual([["slow failure", "run failure"], ["failed"]]);
    await rig.do({ type: "clear", dagId: "d", onlyFailed: true });
    expect(await rig.runStates()).toEqual(["success"]);
  });

  test.each(["its DAG is paused", "no scheduler runs"])("does not count the cleanups' time while %s", async (how) => {
    const tidy = { upstream: ["slow"], kind: "teardown" as const, triggerRule: "all_done_setup_success" as const };
    const manual = { dagrunTimeoutMs: 60_000, schedule: { kind: "manual" as const } };
    const rig = await openRig(dagSpec({ slow: [], tidy }, manual), () => "hold");
    const [{ runId }] = (await rig.run()) as any;
    if (how === "its DAG is paused") await rig.do({ type: "pause", dagId: "d", paused: true });
    else {
      await rig.start({ scope: "commands" });
      await rig.do({ type: "mark_run", dagId: "d", runId, state: "failed" });
    }
    await rig.pass("1h");
    await rig.do({ type: "pause", dagId: "d", paused: false });
    if (how === "no scheduler runs") await rig.start({ scope: "all" });
    await rig.pass("59s");
    expect(rig.live()).toEqual(["tidy"]);
    await rig.pass("1s");
    expect(await rig.states()).toEqual({ slow: "failed", tidy: "failed" });
  });

  test("does not undo a mark that came after the run was marked success", async () => {
    const rig = await openRig(spec, () => "hold");
    rig.obeysStops = false;
    const [{ runId }] = (await rig.run()) as any;
    await rig.do({ type: "mark_run", dagId: "d", runId, state: "success" });
    await rig.mark("next", "failed");
    await rig.pass("1h");
    await rig.finish("slow");
    expect((await rig.states()).next).toBe("failed");
  });

  test("gives cleanups as long again", async () => {
    const rig = await openRig(spec, () => "hold");
    await rig.run();
    await rig.pass("119s");
    expect(rig.live()).toEqual(["tidy"]);
    await rig.pass("1s");
    expect([(await rig.states()).tidy, await rig.runStates()]).toEqual(["failed", ["failed"]]);
  });
});

import { describe, expect, test } from "vitest";
import type { PolicyDecision } from "../../src/model/tries.ts";
import { decodeValue } from "../../src/model/values.ts";
import { retryDelayMs } from "../../src/rules/try-ending.ts";
import { dagSpec, error, fail, ok, openRig } from "../support/rig.ts";

const MINUTE = 60_000;
const decided = (decision: PolicyDecision) => ({ kind: "failed", error, decision }) as const;
const everyCallback = { success: 1, failure: 1, retry: 1, skipped: 1 };

test("a task's success and its downstream's admission share one commit, which comes before the try is sent", async () => {
  const commits: string[] = [];
  const rig = await openRig(dagSpec({ a: [], b: ["a"] }));
  await rig.start({ onCommit: ({ instances }) => commits.push(instances.map((i) => `${i.taskId} ${i.state}`).join()) });
  await rig.run();
  expect(commits.filter(Boolean)).toEqual(["a queued,b none", "a success,b queued", "b success"]);
});

test("a try gets its inputs, and the upstreams that did not succeed", async () => {
  const inputs = { x: { taskId: "a", path: [] }, y: { taskId: "b", path: [] } };
  const spec = dagSpec({ a: [], b: [], c: { upstream: ["a", "b"], inputs, triggerRule: "all_done" } });
  const rig = await openRig(spec, ({ taskId }) => (taskId === "b" ? fail : ok(new Date(5))));
  await rig.run();
  const { inputs: given, upstream } = rig.requests.at(-1)!;
  expect([decodeValue(given?.a), given?.b, upstream]).toEqual([new Date(5), undefined, { b: "failed" }]);
});

test("an empty task needs no executor", async () => {
  const rig = await openRig(dagSpec({ a: { kind: "empty" }, b: ["a"] }));
  await rig.run();
  expect([rig.ran(), await rig.runStates()]).toEqual([["b"], ["success"]]);
});

test("a try that runs for a while is stored as running", async () => {
  const rig = await openRig(dagSpec({ a: [] }), () => "hold");
  await rig.run();
  await rig.pass("1s");
  expect((await rig.instances()).a).toMatchObject({ state: "running", startDate: rig.clock.now() - 1000 });
});

describe("a run's outcome", () => {
  test("a cleanup that succeeds does not hide a failure", async () => {
    const spec = dagSpec({ a: [], tidy: { upstream: ["a"], triggerRule: "all_done" } }, { callbacks: { failure: 1 } });
    const rig = await openRig(spec, ({ taskId }) => (taskId === "a" ? fail : ok()));
    await rig.run();
    expect(await rig.runs()).toMatchObject([{ state: "failed", reason: "a failed" }]);
    expect(rig.callbacks).toMatchObject([{ target: { kind: "dag", event: "failure" }, facts: { taskId: "a", error } }]);
  });

  test.each([
    ["an alternative", { a: [], b: [], c: { upstream: ["a", "b"], triggerRule: "one_success" as const } }],
    ["allowFailure", { a: { allowFailure: true } }],
  ])("%s makes up for one, and the run says so", async (_, tasks) => {
    const rig = await openRig(dagSpec(tasks), ({ taskId }) => (taskId === "a" ? fail : ok()));
    await rig.run();
    expect(await rig.runs()).toMatchObject([{ state: "success", reason: "1 failed without failing the run" }]);
  });

  test("a run that mostly skipped says how many ran", async () => {
    const spec = dagSpec({ a: { kind: "short_circuit" }, b: ["a"], c: ["b"] });
    const rig = await openRig(spec, () => ({ kind: "success", choice: false }));
    await rig.run();
    expect(await rig.runs()).toMatchObject([{ state: "success", reason: "1 of 3 tasks ran" }]);
  });
});

describe("retries", () => {
  test("back off exactly up to the cap, keep every try, and start over after a clear", async () => {
    const rig = await openRig(
      dagSpec({ a: { retries: 4, retryBackoff: 2, maxRetryDelayMs: 25 * MINUTE } }),
      () => fail,
    );
    const [{ key }] = (await rig.run()) as any;
    await rig.pass("2h");
    await rig.clear(["a"]);
    await rig.pass("6m");
    const tries = await rig.store.instances.earlierTries({ runKey: key, taskId: "a", mapIndex: -1 });
    const minutes = tries.map(({ queuedAt }) => (queuedAt! - tries[0]!.queuedAt!) / MINUTE);
    expect(minutes).toEqual([0, 5, 15, 35, 60, 120, 125]);
    expect(tries.map(({ tryNumber, state, report }) => [tryNumber, state, report?.error])).toEqual(
      minutes.map((_, nth) => [nth + 1, "failed", error]),
    );
  });

  test("have finite waits at try 1,100 and with no delay", () => {
    const [task] = dagSpec({ a: { retryBackoff: 2, maxRetryDelayMs: 60 * MINUTE } }).tasks;
    expect(retryDelayMs(task!, 1100)).toBe(60 * MINUTE);
    expect(retryDelayMs({ ...task!, retryDelayMs: 0 }, 1100)).toBe(0);
  });

  test.each([
    ["retry", "up_for_retry", ["a retry", "a onTaskInstanceFailed"]],
    ["default", "up_for_retry", ["a retry", "a onTaskInstanceFailed"]],
    ["fail", "failed", ["a failure", "a onTaskInstanceFailed"]],
    ["skip", "skipped", ["a skipped", "a onTaskInstanceSkipped"]],
    ["reschedule", "up_for_reschedule", []],
  ] as const)("a policy's %s gives %s", async (action, state, fired) => {
    const spec = dagSpec({ a: { retries: 2, callbacks: everyCallback } });
    const rig = await openRig(spec, () => decided({ action, maxReschedules: 1, reason: "because" }));
    await rig.define(spec, { listeners: [["onTaskInstanceFailed", "onTaskInstanceSkipped"]] });
    await rig.run();
    expect((await rig.instances()).a).toMatchObject({ state, report: { retryReason: "because" } });
    expect(rig.fired().sort()).toEqual([...fired].sort());
  });

  test.each([
    [{ maxReschedules: 2 }, "maxReschedules of 2 reached"],
    [{ rescheduleTimeoutMs: 2 * MINUTE }, "rescheduleTimeout of 2m reached"],
  ])("a reschedule keeps its try number and is bounded by %o within each try", async (bound, reason) => {
    const rig = await openRig(dagSpec({ a: { retries: 1 } }), () =>
      decided({ action: "reschedule", retryDelayMs: MINUTE, ...bound }),
    );
    await rig.run();
    await rig.pass("1h");
    expect(rig.requests.map(({ tryNumber }) => tryNumber)).toEqual([1, 1, 1, 2, 2, 2]);
    expect((await rig.instances()).a).toMatchObject({ state: "failed", reason: expect.stringContaining(reason) });
  });

  test("a retry is still due after a restart", async () => {
    const rig = await openRig(dagSpec({ a: { retries: 1 } }, { schedule: { kind: "manual" } }), ({ tryNumber }) =>
      tryNumber === 1 ? fail : ok(),
    );
    await rig.run();
    await rig.start({ scope: "all" });
    await rig.pass("4m");
    expect(await rig.states()).toEqual({ a: "up_for_retry" });
    await rig.pass("1m");
    expect(await rig.states()).toEqual({ a: "success" });
  });
});

describe("sensors", () => {
  const sensor = (softFail: boolean) => ({
    kind: "sensor" as const,
    sensor: { pokeIntervalMs: MINUTE, timeoutMs: 3 * MINUTE, softFail },
  });

  test("hold no slot between pokes, and time out without a retry", async () => {
    const spec = dagSpec({ wait: { ...sensor(false), retries: 3 }, other: [] });
    const rig = await openRig(spec, ({ taskId }) => (taskId === "wait" ? { kind: "not_ready" } : ok()), {
      parallelism: 1,
    });
    await rig.run();
    expect(await rig.states()).toEqual({ wait: "up_for_reschedule", other: "success" });
    await rig.pass("1h");
    expect((await rig.instances()).wait).toMatchObject({
      state: "failed",
      tryNumber: 1,
      reason: "not ready at its timeout of 3m",
    });
  });

  test("time out when they ask to be rescheduled, too", async () => {
    const rig = await openRig(dagSpec({ wait: sensor(false) }), () => ({ kind: "reschedule", delayMs: 120_000 }));
    await rig.run();
    await rig.pass("3m");
    expect([await rig.states(), rig.ran().length]).toEqual([{ wait: "failed" }, 3]);
  });

  test("do not spend their policy's maxReschedules on pokes", async () => {
    const decision = { action: "reschedule", maxReschedules: 1, retryDelayMs: 1000 } as const;
    const outcomes: any[] = [{ kind: "not_ready" }, { ...fail, decision }, { ...fail, decision }];
    const rig = await openRig(dagSpec({ wait: sensor(false) }), ({ reschedules = 0 }) => outcomes[reschedules]);
    await rig.run();
    await rig.pass("3m");
    expect(rig.ran()).toHaveLength(3);
    expect((await rig.instances()).wait?.reason).toContain("maxReschedules of 1 reached");
  });

  test("softFail skips one that is never true, but not one that throws", async () => {
    const spec = dagSpec({ never: sensor(true), throws: sensor(true) });
    const rig = await openRig(spec, ({ taskId }) => (taskId === "never" ? { kind: "not_ready" } : fail));
    await rig.run();
    await rig.pass("1h");
    expect(await rig.states()).toEqual({ never: "skipped", throws: "failed" });
  });
});

describe("lost tries", () => {
  const lost = { kind: "lost", reason: "no heartbeat" } as const;

  test("run again without using a retry, a bounded number of times", async () => {
    const rig = await openRig(dagSpec({ a: { maxLostReruns: 2 } }), () => lost);
    await rig.run();
    expect((await rig.instances()).a).toMatchObject({
      state: "failed",
      tryNumber: 3,
      report: { cause: { kind: "lost" } },
    });
  });

  test("count once, however often the loss is reported and however slow the callback", async () => {
    const rig = await openRig(dagSpec({ a: { maxLostReruns: 0, retries: 1, callbacks: everyCallback } }), () => "hold");
    rig.onCallback = () => new Promise(() => {});
    await rig.run();
    for (let times = 0; times < 3; times++) {
      rig.report(rig.requests[0]!.token, lost);
      await rig.pass("1m");
    }
    expect([await rig.states(), rig.fired()]).toEqual([{ a: "up_for_retry" }, ["a retry"]]);
  });

  test("a restart repeats what was running here, adopts what runs elsewhere, and leaves what was done", async () => {
    const spec = dagSpec({ done: [], here: [], there: { executor: "bullmq" } }, { schedule: { kind: "manual" } });
    const rig = await openRig(spec, ({ taskId }) => (taskId === "done" ? ok() : "hold"));
    await rig.run();
    await rig.start({ scope: "all" });
    await rig.finish("there");
    await rig.finish("here");
    expect([rig.ran(), await rig.runStates()]).toEqual([["done", "here", "there", "here"], ["success"]]);
  });
});

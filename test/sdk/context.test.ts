import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { decodeValue, encodeValue } from "../../src/model/values.ts";
import { dag, listener } from "../../src/sdk/index.ts";
import { callBack, connectionOf, DAY_END, DAY_START, hostWith, tryTask } from "../support/in-process.ts";

const work = (): any => 1;

async function contextOf(request = {}, host = hostWith(), dagOptions = {}, optionsOf: (d: any) => object = () => ({})) {
  const made = dag("d", dagOptions);
  let context: any;
  made.task("t", optionsOf(made), (ctx) => {
    context = ctx;
  });
  expect(await tryTask(made, "t", request, host)).toEqual({ kind: "success" });
  return context;
}

test("the context says which try this is, with ds in the DAG's zone, and survives a spread", async () => {
  const host = hostWith();
  expect({ ...(await contextOf({ tryNumber: 3 }, host, { timezone: "America/New_York" })) }).toMatchObject({
    dagId: "d",
    taskId: "t",
    mapIndex: -1,
    tryNumber: 3,
    logicalDate: new Date(DAY_START),
    dataInterval: { start: new Date(DAY_START), end: new Date(DAY_END) },
    ds: "2026-03-08",
    signal: host.signal,
  });
});

test("a field that the body does not read is not made", async () => {
  const signal = vi.fn();
  await contextOf({}, Object.defineProperty(hostWith(), "signal", { get: signal }));
  expect(signal).not.toHaveBeenCalled();
});

test("inputs arrive typed and picked, and missing ones as undefined", async () => {
  const inputs = { one: encodeValue({ at: new Date(5) }), many: encodeValue([{ n: 1 }, undefined, { n: 3 }]) };
  const ctx = await contextOf(
    { inputs, upstream: { many: "failed", constructor: "skipped" } },
    hostWith(),
    {},
    (d) => ({
      inputs: {
        at: d.task("one", work).pick("at"),
        ns: d.map("many", { over: [] }, work).pick("n"),
        none: d.task("constructor", work).pick("x"),
        empty: d.map("nothing", { over: [] }, work),
      },
    }),
  );
  expect(ctx.inputs).toStrictEqual({ at: new Date(5), ns: [1, undefined, 3], none: undefined, empty: [] });
  expect(ctx.upstream).toEqual({ one: "success", many: "failed", constructor: "skipped", nothing: "success" });
});

test("in a mapped group, an input is the same index's own", async () => {
  const made = dag("d");
  made.mapGroup("g", { over: ["a", "b"] }, (group) =>
    group.task("use", { inputs: { n: group.task("make", work).pick("n") } }, (ctx) => [ctx.item, ctx.inputs.n]),
  );
  const request = { mapIndex: 1, item: encodeValue("b"), inputs: { "g.make": encodeValue({ n: 2 }) } };
  expect(await tryTask(made, "g.use", request)).toMatchObject({ output: encodeValue(["b", 2]) });
});

test("task catch-up has its window, and an input for each run in it", async () => {
  const request = { window: { start: 0, end: DAY_END }, inputs: { e: encodeValue([{ n: 1 }, undefined]) } };
  const ctx = await contextOf(request, hostWith(), {}, (d) => ({
    taskCatchup: true,
    inputs: { n: d.task("e", work).pick("n") },
  }));
  expect(ctx.sinceLastSuccess).toEqual({ start: new Date(0), end: new Date(DAY_END) });
  expect(ctx.inputs.n).toStrictEqual([1, undefined]);
});

test("params are the schema's output, checked once for a run, and no try changes another's", async () => {
  const checked = vi.fn(() => true);
  const made = dag("d", {
    params: z.object({ since: z.coerce.date(), seen: z.array(z.number()).default([]) }).refine(checked),
  });
  made.task("t", ({ params }) => [params.since, params.seen.push(1)]);
  const conf = { since: "2026-01-01" };
  for (const _ of [1, 2]) {
    expect(await tryTask(made, "t", { conf })).toMatchObject({ output: encodeValue([new Date("2026-01-01"), 1]) });
  }
  expect(checked).toHaveBeenCalledOnce();
  expect(await tryTask(made, "t", { conf: { since: "x" } })).toMatchObject({ kind: "failed", fatal: true });
});

test("idempotencyKey differs by instance and reset, and not by try", async () => {
  const keyOf = async (request) => (await contextOf(request)).idempotencyKey;
  expect(await keyOf({ tryNumber: 5, token: "other" })).toBe(await keyOf({}));
  expect(new Set(await Promise.all([{}, { mapIndex: 0 }, { runId: "r" }, { onceEpoch: 1 }].map(keyOf))).size).toBe(4);
});

describe("once", () => {
  function triesOfOneInstance() {
    const kept = new Map();
    const host = hostWith({
      onceResult: async ({ key }) => kept.get(key) ?? null,
      rememberOnce: async ({ key, result }) => kept.set(key, result) && null,
    });
    return () => contextOf({}, host);
  }

  test("runs its effect once over tries and concurrent calls, and gives the first result", async () => {
    const [nextTry, effect] = [triesOfOneInstance(), vi.fn(() => new Date(5))];
    const { once } = await nextTry();
    await Promise.all([once("k", effect), once("k", effect)]);
    expect(await (await nextTry()).once("k", effect)).toEqual(new Date(5));
    expect(effect).toHaveBeenCalledOnce();
  });

  test("does not remember an effect that threw", async () => {
    const { once } = await triesOfOneInstance()();
    await expect(once("k", () => Promise.reject(new Error("down")))).rejects.toThrow("down");
    expect(await once("k", () => 2)).toBe(2);
  });

  test("remembers an effect whose result cannot be kept, and refuses only a later use of that result", async () => {
    const [nextTry, effect] = [triesOfOneInstance(), vi.fn(() => new Response("sent"))];
    expect((await (await nextTry()).once("k", effect)).status).toBe(200);
    const replayed = await (await nextTry()).once("k", effect);
    expect(effect).toHaveBeenCalledOnce();
    expect(() => replayed.status).toThrow('once("k") finished in an earlier try, but its result is');
  });
});

test("previous asks for this task's own state before this run, and refuses a slip", async () => {
  const run = { runId: "day1", state: "failed", logicalDate: 0, intervalStart: 0, intervalEnd: 9 };
  const instance = { state: "success", tryNumber: 2, startDate: 1, endDate: null };
  const previous = vi.fn(async () => ({ run, instance, output: encodeValue(7n) }) as any);
  const ctx = await contextOf({}, hostWith({ previous }));
  expect(await ctx.previous({ state: "success" })).toMatchObject({
    output: 7n,
    run: { runId: "day1", ds: "1970-01-01" },
  });
  expect(previous).toHaveBeenCalledWith({ dagId: "d", taskId: "t", mapIndex: -1, before: DAY_START, state: "success" });
  await expect(ctx.previous({ state: "sucess" })).rejects.toThrow('Did you mean "success"?');
  await expect(ctx.previous({ taskId: "x" })).rejects.toThrow('has no task "x"');
});

test("a missing variable or connection is an error with the way out, unless there is a default", async () => {
  const ctx = await contextOf(
    {},
    hostWith({ variable: async (key) => (key === "set" ? "" : null), connection: async () => null }),
  );
  expect([await ctx.variable("set", { default: "d" }), await ctx.variable("k", { default: null })]).toEqual(["", null]);
  await expect(ctx.variable("k")).rejects.toThrow("millrace variables set");
  await expect(ctx.connection("c")).rejects.toThrow("millrace connections add");
});

test("the log has a time and a level", async () => {
  const host = hostWith();
  (await contextOf({}, host)).log.warn("%d rows", 3, { a: 1 });
  expect(host.log).toMatch(/^\[\d{4}-.*Z\] WARNING - 3 rows \{ a: 1 \}\n$/);
});

describe("across DAGs", () => {
  function tryWith(build, found, more = {}) {
    const made = dag("d", { timezone: "Europe/Berlin" });
    build(made);
    const services = {
      stateOf: vi.fn(async () => found),
      onceResult: async () => null,
      rememberOnce: async () => null,
      ...more,
    };
    return { stateOf: services.stateOf, outcome: tryTask(made, "t", {}, hostWith(services)) };
  }

  test.each([
    [null, { kind: "not_ready", reason: "other has no run for 2026-03-08T23:00:00+00:00" }],
    [
      { state: "failed", reason: "disk full" },
      { kind: "not_ready", reason: expect.stringContaining("is failed: disk full") },
    ],
    [{ state: "upstream_failed" }, { kind: "failed", fatal: true }],
    [{ state: "skipped" }, { kind: "skipped" }],
    [{ state: "success" }, { kind: "success" }],
  ])("waitForTask, finding %j", async (found, expected) => {
    const options = { executionDelta: "1h", failedStates: ["upstream_failed"], skippedStates: ["skipped"] };
    const { outcome, stateOf } = tryWith((d) => d.waitForTask("t", options, dag("other").task("load", work)), found);
    expect(await outcome).toMatchObject(expected);
    expect(stateOf).toHaveBeenCalledWith({ dagId: "other", taskId: "load", logicalDate: DAY_START - 3_600_000 });
  });

  test.each([
    [{ logicalDate: "2026-03-09" }, "success"],
    [{ triggerRunId: "nightly" }, "failed"],
  ])("triggerDag with %j, whose run exists, is %s", async (options, kind) => {
    const triggerRun = async () => ({ runId: "r", created: false });
    expect(await tryWith((d) => d.triggerDag("t", options, "other"), null, { triggerRun }).outcome).toMatchObject({
      kind,
    });
  });

  test.each([
    ["running", "not_ready"],
    ["failed", "failed"],
    ["success", "success"],
  ])("triggerDag waits for its run: %s is %s", async (state, kind) => {
    const triggerRun = vi.fn(async () => ({ runId: "r", created: true }));
    const options = { waitForCompletion: true, logicalDate: "2026-03-09", conf: ({ ds }) => ({ ds }) };
    const { outcome } = tryWith((d) => d.triggerDag("t", options, "other"), { state }, { triggerRun });
    expect(await outcome).toMatchObject({ kind });
    expect(triggerRun).toHaveBeenCalledExactlyOnceWith(
      expect.objectContaining({ dagId: "other", logicalDate: DAY_START - 3_600_000, conf: { ds: "2026-03-09" } }),
    );
    if (kind === "success") expect(decodeValue(((await outcome) as any).output)).toEqual({ runId: "r" });
  });
});

describe("a callback", () => {
  test("is found by its owner, event and position, and is told what happened", async () => {
    const [inherited, late, heard] = [vi.fn(), vi.fn(), vi.fn()];
    const made = dag("orders", {
      defaultArgs: { onFailureCallback: [work, inherited] },
      deadline: { after: 1, callback: late },
    });
    made.task("load", work);
    const exported = [made, listener({}), listener({ onDagRunFailed: heard })];
    const host = hostWith(connectionOf({ host: "db" }));
    const target = { kind: "task", taskId: "load", event: "failure", index: 1 } as const;
    expect(await callBack(exported, target, { timezone: "America/New_York" }, host)).toBeNull();
    await callBack(exported, { kind: "dag", event: "deadline", index: 0 });
    await callBack(exported, { kind: "listener", event: "onDagRunFailed", index: 1 });

    const [context] = inherited.mock.lastCall!;
    expect(context).toMatchObject({ subject: "task", tryNumber: 2, ds: "2026-03-08", error: { message: "disk full" } });
    expect(await context.connection("c")).toMatchObject({ host: "db" });
    expect(late.mock.lastCall).toMatchObject([{ event: "deadline", subject: "run" }]);
    expect(heard.mock.lastCall).toMatchObject([{ event: "onDagRunFailed", subject: "run" }]);
  });

  test("that throws gives its error, and logs its stack", async () => {
    const host = hostWith();
    const made = dag("orders", { onFailureCallback: () => Promise.reject(new RangeError("pager is down")) });
    expect(await callBack(made, { kind: "dag", event: "failure", index: 0 }, {}, host)).toBe(
      "RangeError: pager is down",
    );
    expect(host.log).toContain("context.test.ts");
  });
});

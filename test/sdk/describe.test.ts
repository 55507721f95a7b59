import { describe, expect, test } from "vitest";
import { z } from "zod";
import { DAG_DEFAULTS, TASK_DEFAULTS } from "../../src/model/defaults.ts";
import {
  allOf,
  anyOf,
  asset,
  chain,
  chainRetryPolicy,
  cronTrigger,
  crossDownstream,
  dag,
  every,
  exceptionRetryPolicy,
  listener,
  taskKind,
} from "../../src/sdk/index.ts";
import { describeDags } from "../support/in-process.ts";

const work = () => 1;

function specOf(options, build: (d: any) => unknown = () => {}) {
  const made = dag("d", options);
  build(made);
  const { dags, problems } = describeDags(made);
  expect(problems).toEqual([]);
  return dags[0]!;
}
const taskOf = (options, method = "task") => specOf({}, (d) => d[method]("t", options, work)).tasks[0]!;
const edgesOf = (build) => Object.fromEntries(specOf({}, build).tasks.map(({ id, upstream }) => [id, upstream.join()]));

test("a bare DAG gets every default, as plain data", () => {
  const spec = specOf(undefined, (d) => d.task("t", work));
  const place = { file: "sdk/describe.test.ts", line: expect.any(Number), column: expect.any(Number) };
  expect(spec).toEqual({ ...DAG_DEFAULTS, id: "d", place, tasks: [{ ...TASK_DEFAULTS, id: "t", place }] });
  expect(JSON.parse(JSON.stringify(spec))).toStrictEqual(spec);
});

test("a DAG's options, with its dates in its zone", () => {
  expect(
    specOf({
      timezone: "Europe/Berlin",
      startDate: "2026-03-01",
      endDate: "2026-03-02",
      dagrunTimeout: "90m",
      deadline: { after: 60, callback: [work, work] },
      onFailureCallback: work,
      onSuccessCallback: [],
      params: z.object({ region: z.string().default("eu") }),
      userDefinedMacros: { bucket: "b" },
      tags: ["a", "a"],
    }),
  ).toMatchObject({
    startDate: Date.parse("2026-02-28T23:00:00Z"),
    endDate: Date.parse("2026-03-02T22:59:59.999Z"),
    dagrunTimeoutMs: 5_400_000,
    deadlineMs: 60_000,
    callbacks: { failure: 1, deadline: 2 },
    params: { jsonSchema: { properties: { region: { type: "string", default: "eu" } } } },
    macros: ["bucket"],
    tags: ["a"],
  });
});

test.each([
  [null, { kind: "manual" }],
  ["@once", { kind: "once" }],
  [" @daily ", { kind: "cron", expression: "@daily" }],
  [every("90m"), { kind: "every", everyMs: 5_400_000 }],
  [cronTrigger("0 9 * * 1"), { kind: "cron_trigger", expression: "0 9 * * 1" }],
  [[asset("a")], { kind: "assets", condition: { allOf: [{ asset: "a" }] } }],
  [anyOf(allOf(asset("a"))), { kind: "assets", condition: { anyOf: [{ allOf: [{ asset: "a" }] }] } }],
])("the schedule %j", (schedule, expected) => expect(specOf({ schedule }).schedule).toEqual(expected));

test("a task's option beats its group's, which beats the DAG's; null counts and undefined does not", () => {
  const defaultArgs = { retries: 3, pool: "p", executionTimeout: "1h", retryPolicy: work, queue: "q" };
  const spec = specOf({ defaultArgs }, (d) => {
    const group = d.group("g", { defaultArgs: { retries: 2, pool: "g", queue: undefined } }).group("h");
    group.task("t", { retries: 0, pool: undefined, executionTimeout: null, retryPolicy: null }, work);
  });
  expect(spec.tasks).toMatchObject([
    { id: "g.h.t", group: "g.h", retries: 0, pool: "g", queue: "q", executionTimeoutMs: null, retryPolicy: null },
  ]);
  expect(spec.groups).toMatchObject([
    { id: "g", parent: null },
    { id: "g.h", parent: "g" },
  ]);
});

test.each([
  [
    { retryExponentialBackoff: true, retryJitter: true },
    { retryBackoff: 2, retryJitter: 0.5 },
  ],
  [
    { retryExponentialBackoff: 1.5, retryDelay: 0 },
    { retryBackoff: 1.5, retryDelayMs: 0 },
  ],
  [{ retryExponentialBackoff: true, retryDelay: "2d" }, { maxRetryDelayMs: 172_800_000 }],
  [{ idempotent: false }, { maxLostReruns: 0 }],
  [{ idempotent: false, maxLostReruns: 1 }, { maxLostReruns: 1 }],
  [{ waitForDownstream: true }, { dependsOnPast: true }],
  [
    { outlets: [asset("a"), asset("a")], onRetryCallback: [work, work] },
    { outlets: ["a"], callbacks: { retry: 2 } },
  ],
])("the task options %j", (options, expected) => expect(taskOf(options)).toMatchObject(expected));

test("a sensor pokes each minute for a week unless told otherwise", () => {
  expect(taskOf({}, "sensor").sensor).toEqual({ pokeIntervalMs: 60_000, timeoutMs: 604_800_000, softFail: false });
  expect(taskOf({ pokeInterval: 5, timeout: "1h", softFail: true }, "sensor").sensor).toEqual({
    pokeIntervalMs: 5000,
    timeoutMs: 3_600_000,
    softFail: true,
  });
});

test("a policy's rules are part of the spec", () => {
  class Late extends RangeError {}
  const rule = { exception: [Late, "EBUSY", work], action: "reschedule", retryDelay: "10m", maxReschedules: 12 } as any;
  const exception = [
    { kind: "class", name: "Late", ancestors: ["RangeError", "Error"] },
    { kind: "name", name: "EBUSY" },
    { kind: "predicate", name: "work" },
  ];
  expect(
    taskOf({ retryPolicy: chainRetryPolicy([exceptionRetryPolicy([rule]), work as any]) }).retryPolicy,
  ).toMatchObject({
    kind: "chain",
    policies: [
      { kind: "rules", rules: [{ exception, action: "reschedule", retryDelayMs: 600_000, maxReschedules: 12 }] },
      { kind: "function", name: "work" },
    ],
  });
});

describe("edges", () => {
  const empties = (d, ids: string) => [...ids].map((id) => d.empty(id));

  test("come once from after, inputs, over and setups", () => {
    const spec = specOf({}, (d) => {
      const [setup, list] = [d.setup("s", work), d.task("list", work)];
      const each = d.map("each", { over: list.pick("files"), inputs: { a: list.pick("a") }, after: setup }, work);
      d.teardown("t", { setups: [setup], after: [each] }, work);
    });
    expect(spec.tasks.slice(2)).toMatchObject([
      { upstream: ["s", "list"], mapping: "each", inputs: { a: { taskId: "list", path: ["a"] } } },
      { upstream: ["each", "s"], setups: ["s"], triggerRule: "all_done_setup_success" },
    ]);
    expect(spec.mappings).toEqual([{ id: "each", over: { taskId: "list", path: ["files"] } }]);
  });

  test("chain pairs neighbouring lists, and crossDownstream joins all to all", () => {
    expect(
      edgesOf((d) => {
        const [a, b, c, e, f, g, h] = empties(d, "abcefgh");
        chain(a, [], [b, c], [e, f]);
        crossDownstream([e, f], [g, h]);
      }),
    ).toEqual({ a: "", b: "a", c: "a", e: "b", f: "c", g: "e,f", h: "e,f" });
  });

  test("put tasks in topological order", () => {
    expect(Object.keys(edgesOf((d) => chain(...empties(d, "abc").reverse())))).toEqual(["c", "b", "a"]);
  });

  test("reach a group's first and last tasks, those added later too, and pass its teardowns by", () => {
    expect(
      edgesOf((d) => {
        const outer = d.group("g", { after: d.empty("start") });
        d.empty("end", { after: outer });
        const setup = outer.setup("setup", work);
        const inner = outer.group("in", { after: setup });
        outer.teardown("down", { setups: setup, after: inner }, work);
        chain(...empties(inner, "ab"));
      }),
    ).toEqual({
      start: "",
      "g.setup": "start",
      "g.in.a": "g.setup",
      "g.in.b": "g.in.a",
      "g.down": "g.setup,g.in.b",
      end: "g.in.b",
    });
  });

  test("lead from a mapped group's list to its first tasks", () => {
    const spec = specOf({}, (d) => d.mapGroup("g", { over: d.task("list", work) }, (g) => chain(...empties(g, "ab"))));
    expect(spec.tasks.slice(1)).toMatchObject([
      { upstream: ["list"], mapping: "g" },
      { upstream: ["g.a"], mapping: "g" },
    ]);
  });

  test("may form a chain as long as the limit, declared backwards", () => {
    const { tasks } = specOf({}, (d) => chain(...Array.from({ length: 10_000 }, (_, n) => d.empty(`t${n}`)).reverse()));
    expect([tasks.length, tasks[0]!.id]).toEqual([10_000, "t9999"]);
  });
});

test("a custom kind has its own name, options and templates", () => {
  const dbt = taskKind<string, { target?: string }>({
    name: "dbt",
    options: (zod) => ({ target: zod.string().optional() }),
    templates: (body) => ({ select: body }),
    run: work,
  });
  const spec = specOf({}, (d) => d.use(dbt, "t", { target: "prod", over: [new Date(0)] }, "{{ ds }}"));
  expect(spec.tasks).toMatchObject([
    { kind: "task", operator: "dbt", mapping: "t", templates: { select: "{{ ds }}" } },
  ]);
});

test("DAGs and listeners are found in arrays, once each", () => {
  const [a, b] = [dag("a"), dag("b")];
  const found = describeDags([a, [b, a], "other", listener({ onDagRunFailed: work, onTaskInstanceSkipped: work })]);
  expect(found.dags.map(({ id }) => id)).toEqual(["a", "b"]);
  expect(found.listeners).toEqual([["onTaskInstanceSkipped", "onDagRunFailed"]]);
});

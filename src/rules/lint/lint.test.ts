import { expect, test } from "vitest";
import { DAG_DEFAULTS, TASK_DEFAULTS } from "../../model/defaults.ts";
import type { DagSpec, MatcherSpec, PolicySpec, TaskSpec } from "../../model/spec.ts";
import { lint } from "./lint.ts";

const MINUTE = 60_000;
const dagOf = (task: Partial<TaskSpec>, dag: Partial<DagSpec> = {}): DagSpec => ({
  ...DAG_DEFAULTS,
  id: "d",
  tasks: [{ ...TASK_DEFAULTS, id: "t", ...task }],
  ...dag,
});
const codes = (task: Partial<TaskSpec>, dag: Partial<DagSpec> = {}) =>
  lint(dagOf(task, dag), null).map(({ code }) => code);

const cls = (name: string, ...ancestors: string[]): MatcherSpec => ({ kind: "class", name, ancestors });
const named = (name: string): MatcherSpec => ({ kind: "name", name });
const [ERROR, HTTP, GONE] = [cls("Error"), cls("HttpError", "Error"), cls("Gone", "HttpError", "Error")];
const PREDICATE: MatcherSpec = { kind: "predicate", name: "" };
const rules = (...list): PolicySpec => ({
  kind: "rules",
  rules: list.map(([exception, action, retryDelayMs = null]) => ({
    exception: [exception].flat(),
    action,
    retryDelayMs,
    maxReschedules: null,
    rescheduleTimeoutMs: null,
    reason: null,
  })),
});
const chain = (...policies: PolicySpec[]): PolicySpec => ({ kind: "chain", policies });

test.each([
  ["a parent class first", rules([HTTP, "retry"], [GONE, "fail"]), true],
  ["a subclass first", rules([GONE, "fail"], [HTTP, "retry"]), false],
  ["a parent's name first", rules([named("HttpError"), "retry"], [GONE, "fail"]), true],
  ["a class before its name, which also matches codes", rules([HTTP, "retry"], [named("HttpError"), "fail"]), false],
  ["the same code twice", rules([named("EPIPE"), "retry"], [named("EPIPE"), "fail"]), true],
  ["Error before a predicate", rules([ERROR, "retry"], [PREDICATE, "fail"]), true],
  ["two predicates", rules([PREDICATE, "retry"], [PREDICATE, "fail"]), false],
  ["a list that is only partly taken", rules([GONE, "fail"], [[GONE, named("EPIPE")], "retry"]), false],
  ["an earlier policy of a chain", chain(rules([HTTP, "retry"]), rules([GONE, "fail"])), true],
  ["a default that hands on", chain(rules([GONE, "default"], [HTTP, "retry"]), rules([GONE, "fail"])), false],
])("hidden rules: %s", (_, retryPolicy, hidden) => {
  expect(codes({ retries: 1, retryPolicy })).toEqual(hidden ? ["hidden-retry-rule"] : []);
});

test("a skip rule for every error, and a retry rule without retries", () => {
  expect(codes({ retryPolicy: rules([ERROR, "skip"]) })).toEqual(["skip-every-error"]);
  expect(codes({ retryPolicy: rules([named("Error"), "skip"]) })).toEqual(["skip-every-error"]);
  expect(codes({ retryPolicy: rules([GONE, "skip"], [ERROR, "fail"]) })).toEqual([]);
  expect(codes({ retryPolicy: rules([GONE, "retry"]) })).toEqual(["retry-without-retries"]);
});

test.each([
  [{ retries: 3 }, 16, null],
  [{ retries: 3 }, 15, "2 of 3"],
  [{ retries: 4, retryBackoff: 2 }, 60, "3 of 4"],
  [{ retries: 4, retryBackoff: 2, maxRetryDelayMs: 10 * MINUTE }, 60, null],
  [{ retries: 4, retryBackoff: 2, retryJitter: 0.5 }, 60, null],
  [{ retries: 1e9 }, 60, "11 of 1000000000"],
  [{ retries: 1e9, retryDelayMs: 0 }, 1, null],
  [{ retries: 3, triggerRule: "all_done" }, 10, null],
  [{ retries: 3, retryPolicy: rules([GONE, "retry", 1000]) }, 1, null],
  [{ retries: 3, retryPolicy: { kind: "function", name: "" } }, 1, null],
] as const)("retries %j within %i minutes", (task, minutes, fitting) => {
  const messages = lint(dagOf(task, { dagrunTimeoutMs: minutes * MINUTE }), null).map(({ message }) => message);
  expect(messages).toEqual(fitting === null ? [] : [expect.stringContaining(`time for ${fitting} within`)]);
});

test("dependsOnPast is reported only with catchup on a schedule", () => {
  const schedule = { kind: "cron", expression: "@daily" } as const;
  expect(codes({ dependsOnPast: true }, { schedule, catchup: true })).toEqual(["depends-on-past-catchup"]);
  expect(codes({ dependsOnPast: true }, { schedule })).toEqual([]);
  expect(codes({ dependsOnPast: true }, { catchup: true })).toEqual([]);
});

test("a pool must exist and be large enough, which is certain only with a database", () => {
  const pools = new Map([["warehouse", 2]]);
  expect(lint(dagOf({ pool: "warehouse", poolSlots: 2 }), pools)).toEqual([]);
  expect(lint(dagOf({ pool: "warehouse", poolSlots: 3 }), pools)).toMatchObject([
    { code: "never-runs", severity: "error" },
  ]);
  expect(lint(dagOf({ pool: "ware house" }), pools)).toMatchObject([
    {
      code: "unknown-pool",
      severity: "error",
      fix: `Did you mean "warehouse"? To make the pool, run: millrace pools set 'ware house' 1`,
    },
  ]);
  expect(lint(dagOf({ pool: "warehouse" }), null)).toMatchObject([{ code: "unknown-pool", severity: "warning" }]);
});

test("tasks with the same fault share a finding, and each can be silenced", () => {
  const tasks = ["a", "b", "c"].map((id) => ({ ...TASK_DEFAULTS, id, pool: "p", retryPolicy: rules([ERROR, "skip"]) }));
  tasks[1]!.ignoreFindings = ["unknown-pool"];
  const taskIdsByCode = (dag: Partial<DagSpec>) =>
    lint(dagOf({}, dag), null).map(({ code, taskIds }) => `${code} ${taskIds}`);
  expect(taskIdsByCode({ tasks })).toEqual(["unknown-pool a,c", "skip-every-error a,b,c"]);
  expect(taskIdsByCode({ tasks, ignoreFindings: ["skip-every-error"] })).toEqual(["unknown-pool a,c"]);
});

test("a YAML DAG's fix spells options as YAML does", () => {
  const place = { file: "a.dag.yaml", line: 1, column: 1 };
  expect(lint(dagOf({ retries: 3 }, { place, dagrunTimeoutMs: 1 }), null)[0]?.fix).toBe(
    "Shorten retry_delay, lower retries, or raise dagrun_timeout.",
  );
});

test.each([
  [["work"], ["unpaired-teardown"]],
  [["work", "up"], []],
])("a teardown after %j", (upstream, found) => {
  const tasks: TaskSpec[] = [
    { ...TASK_DEFAULTS, id: "up", kind: "setup" },
    { ...TASK_DEFAULTS, id: "work", upstream: ["up"] },
    { ...TASK_DEFAULTS, id: "down", kind: "teardown", upstream },
  ];
  expect(codes({}, { tasks })).toEqual(found);
});

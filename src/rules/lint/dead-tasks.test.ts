import fc from "fast-check";
import { expect, test } from "vitest";
import { DAG_DEFAULTS, TASK_DEFAULTS } from "../../model/defaults.ts";
import { newInstance } from "../../model/runs.ts";
import type { DagSpec, TaskSpec } from "../../model/spec.ts";
import { TRIGGER_RULES, type TriggerRule } from "../../model/states.ts";
import { graphOf, relatives } from "../dag-graph.ts";
import { RunGraph } from "../run-graph.ts";
import { verdictOf } from "../verdict.ts";
import { lint } from "./lint.ts";

const task = (id: string, upstream: string[] = [], more: Partial<TaskSpec> = {}): TaskSpec => ({
  ...TASK_DEFAULTS,
  id,
  upstream,
  ...more,
});
const branch = (id: string, upstream: string[] = [], reading = {}) =>
  task(id, upstream, { kind: "branch", branch: { lists: [], rest: "none", unknownTargets: [], ...reading } });
const dagOf = (tasks: TaskSpec[], more = {}): DagSpec => ({ ...DAG_DEFAULTS, id: "d", tasks, ...more });
const found = (tasks: TaskSpec[], more = {}) =>
  lint(dagOf(tasks, more), null).map((f) => `${f.severity} ${f.code} ${f.taskIds}`);
const paths = (reading = {}) => [branch("pick", [], reading), task("left", ["pick"]), task("right", ["pick"])];
const JOINS = { triggerRule: "none_failed_min_one_success" } as const;

test("a join of a branch's paths is reported once, with its fix", () => {
  expect(lint(dagOf([...paths(), task("join", ["left", "right"]), task("publish", ["join"])]), null)).toMatchObject([
    {
      message:
        'Task "join" is always skipped: it needs all_success of left and right, and the branch pick skips some of them.',
      fix: expect.stringContaining('triggerRule: "none_failed_min_one_success"'),
    },
  ]);
  expect(found([...paths(), task("join", ["left", "right"], JOINS), task("publish", ["join"])])).toEqual([]);
});

test("what a branch's body shows decides whether its join can run", () => {
  const join = task("join", ["left", "right"]);
  expect(found([...paths({ lists: [["left", "right"]] }), join])).toEqual([]);
  expect(found([...paths({ rest: "list" }), join])).toEqual([]);
  expect(found([...paths({ rest: "unknown" }), join])).toEqual(["warning skipped-join join"]);
  expect(found([...paths({ lists: [["left", "other"]] }), task("other", ["pick"]), join])).toEqual([
    "error skipped-join join",
  ]);
});

test("the branch that parts the paths is named, not one further down a path", () => {
  const inner = [branch("inner", ["left"]), task("a", ["inner"]), task("b", ["inner"])];
  expect(lint(dagOf([...paths(), ...inner, task("join", ["a", "right"])]), null)[0]?.message).toContain(
    "the branch pick",
  );
});

test("handlers are fine, but a task that needs both a success and its handler is not", () => {
  const handled = [task("work"), task("alert", ["work"], { triggerRule: "one_failed" }), task("page", ["alert"])];
  expect(found(handled)).toEqual([]);
  expect(found([...handled, task("end", ["work", "page"])])).toEqual(["error never-runs end"]);
});

test("each index of a mapped group may take its own path", () => {
  const mapped = paths().map((member) => ({ ...member, mapping: "g" }));
  const mappings = [{ id: "g", over: { items: [] } }];
  const any = ["left", "right"].map((side) => task(`any_${side}`, [side], { triggerRule: "one_success" }));
  expect(found([...mapped, ...any, task("both", ["any_left", "any_right"])], { mappings })).toEqual([]);
  expect(found([...mapped, task("join", ["left", "right"], { mapping: "g" })], { mappings })).toEqual([
    "error skipped-join join",
  ]);
});

/** The tasks that run in some run, found by playing every run through the engine's own verdicts. */
function everRun(spec: DagSpec, mayFail: boolean): Set<string> {
  const graph = graphOf(spec);
  const records = spec.tasks.map(({ id }) => newInstance(0, id, -1));
  const run = new RunGraph(graph, records);
  const cells = run.cells();
  const startsAtOnce = cells.map((cell) => verdictOf(cell).is === "run");
  const ran = new Set<string>();
  (function play(index: number) {
    const cell = cells[index];
    if (cell === undefined) return;
    const { spec: task, downstream } = cell.task.node;
    const end = (state, choice?) => {
      cell.record.report = { choice };
      run.setState(cell, state);
      play(index + 1);
      run.setState(cell, "none");
    };
    const verdict = startsAtOnce[index] ? "run" : verdictOf(cell).is;
    if (verdict !== "run") return end(verdict);
    ran.add(task.id);
    const ids = downstream.map((node) => node.spec.id);
    if (task.kind !== "branch") end("success", task.kind === "short_circuit" || undefined);
    else if (task.branch?.rest === "list")
      for (let bits = 0; bits < 2 ** ids.length; bits++)
        end(
          "success",
          ids.filter((_, at) => bits & (1 << at)),
        );
    else for (const choice of [[], ...ids.map((id) => [id]), ...task.branch!.lists]) end("success", choice);
    if (mayFail && task.kind === "short_circuit") end("success", false);
    if (mayFail && task.kind !== "empty") for (const state of ["failed", "skipped"]) end(state);
  })(0);
  return ran;
}

const HANDLERS: TriggerRule[] = ["one_failed", "all_failed", "all_skipped"];

function randomDags(rules: TriggerRule[], maxLength: number) {
  const seed = fc.record({
    kind: fc.constantFrom(
      "task",
      "task",
      "task",
      "task",
      "branch",
      "branch",
      "short_circuit",
      "empty",
      "setup",
      "teardown",
    ),
    rule: fc.oneof(fc.constant<TriggerRule>("all_success"), fc.constantFrom(...rules)),
    edges: fc.array(fc.nat(), { minLength: 1, maxLength: 3 }),
    listed: fc.nat(7),
  });
  return fc.array(seed, { minLength: 4, maxLength, size: "max" }).map((seeds) => {
    const tasks = seeds.map(({ kind, rule, edges }, at) =>
      task(`t${at}`, at === 0 ? [] : [...new Set(edges.map((edge) => `t${edge % at}`))], {
        kind: at === 0 ? "branch" : kind,
        triggerRule: kind === "teardown" ? "all_done_setup_success" : rule,
        ignoreDownstreamTriggerRules: edges.length > 1,
      }),
    );
    for (const [at, chooser] of tasks.entries()) {
      if (chooser.kind !== "branch") continue;
      const below = tasks.filter(({ upstream }) => upstream.includes(chooser.id)).map(({ id }) => id);
      const { listed } = seeds[at]!;
      chooser.branch = {
        lists: listed === 3 ? [below.slice(0, 2)] : [],
        rest: listed === 4 ? "list" : "none",
        unknownTargets: [],
      };
    }
    return dagOf(tasks);
  });
}

test.each([
  ["joins", TRIGGER_RULES.filter((rule) => !HANDLERS.includes(rule)), 14, 1500],
  ["handlers", [...TRIGGER_RULES], 7, 600],
])("findings agree with brute force on random DAGs with %s", (_, rules, most, numRuns) => {
  let withFindings = 0;
  fc.assert(
    fc.property(randomDags(rules, most), (spec) => {
      const { nodes } = graphOf(spec);
      const handlers = nodes.filter((node) => node.upstream.length > 0 && HANDLERS.includes(node.spec.triggerRule));
      const forFailures = new Set([...handlers, ...relatives(handlers, "downstream")]);
      const [smooth, rough] = [everRun(spec, false), everRun(spec, handlers.length > 0)];
      const dead = (node) => !(forFailures.has(node) ? rough : smooth).has(node.spec.id);
      const expected = nodes.filter((node) => dead(node) && !node.upstream.some(dead)).map((node) => node.spec.id);
      const findings = lint({ ...spec, ignoreFindings: ["unpaired-teardown"] }, null);
      expect(findings.flatMap(({ taskIds }) => taskIds).sort()).toEqual(expected.sort());
      if (handlers.length === 0) expect(findings.filter(({ code }) => code !== "skipped-join")).toEqual([]);
      withFindings += Math.min(findings.length, 1);
    }),
    { seed: 6, numRuns },
  );
  expect(withFindings).toBeGreaterThan(numRuns / 20);
});

const range = (count: number) => Array.from({ length: count }, (_, at) => at);

test("the one bad join is found among 10,000 tasks", () => {
  const diamonds = range(2500).flatMap((at) => [
    branch(`b${at}`, at === 0 ? [] : [`j${at - 1}`]),
    task(`l${at}`, [`b${at}`]),
    task(`r${at}`, [`b${at}`]),
    task(`j${at}`, [`l${at}`, `r${at}`], at === 2499 ? {} : JOINS),
  ]);
  expect(found(diamonds)).toEqual(["error skipped-join j2499"]);

  const options = range(9997).map((at) => task(`o${at}`, ["pick"]));
  const ids = options.map(({ id }) => id);
  expect(found([branch("pick"), ...options, task("good", ids, JOINS), task("bad", ids)])).toEqual([
    "error skipped-join bad",
  ]);

  const nested = range(4999).flatMap((at) => [
    branch(`b${at}`, at === 0 ? [] : [`b${at - 1}`]),
    task(`x${at}`, [`b${at}`]),
  ]);
  expect(found([...nested, task("bad", ["x4997", "x4998"])])).toEqual(["error skipped-join bad"]);
});

test("a correct DAG too intricate to work out gets no finding", () => {
  const layers = range(10_000).map((at) =>
    task(
      `t${at}`,
      at < 100
        ? []
        : [1, 37, 71]
            .map((step) => `t${at - 100 - (at % 100) + ((at * step + step) % 100)}`)
            .filter((id, i, all) => all.indexOf(id) === i),
    ),
  );
  expect(
    found([
      ...layers,
      task(
        "watcher",
        layers.map(({ id }) => id),
        { triggerRule: "one_failed" },
      ),
    ]),
  ).toEqual([]);
});

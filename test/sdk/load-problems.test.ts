import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import {
  anyOf,
  chain,
  chainRetryPolicy,
  cronTrigger,
  dag,
  email,
  every,
  exceptionRetryPolicy,
  listener,
  slack,
  taskKind,
  webhook,
} from "../../src/sdk/index.ts";
import { describeDags } from "../support/in-process.ts";

const FILE = "sdk/load-problems.test.ts";
const work = () => 1;
const rules = (...given: any[]) => exceptionRetryPolicy(given);

/** Each case is one mistake, which must give one message and spare the DAG beside it. */
function refusal(options, build: (d: any) => unknown = () => {}) {
  const bad = dag("d", options);
  build(bad);
  const { dags, problems } = describeDags([bad, dag("good")], { maxTasksPerDag: 5, maxMapLength: 2 });
  expect(dags.map(({ id }) => id)).toEqual(["good"]);
  expect(problems).toMatchObject([{ dagId: "d", place: { file: FILE } }]);
  return problems[0]!.message;
}

test.each([
  [{ schedule: "0 25 * * *" }, 'schedule: cron "0 25 * * *": "25" in the hour field is outside 0-23.'],
  [{ schedule: cronTrigger("@dayly") }, 'Did you mean "@daily"?'],
  [{ schedule: every(0) }, "schedule.every must be longer than zero, but is 0."],
  [{ schedule: anyOf("a" as any) }, 'schedule.anyOf[0] must be asset("name"), allOf(...) or anyOf(...), but is "a".'],
  [{ schedule: 5 }, "schedule must be a cron string"],
  [{ timezone: "Europe/Berln" }, 'Did you mean "Europe/Berlin"?'],
  [{ startDate: "03/09/2026" }, 'startDate: "03/09/2026" is ambiguous.'],
  [{ startDate: new Date("x") }, "but is Invalid Date."],
  [{ startDate: "2026-03-09", endDate: "2026-03-08" }, "endDate is before startDate"],
  [{ schedule: "@daily", catchup: true }, "catchup needs a startDate"],
  [{ catchup: "false" }, 'catchup must be true or false, but is "false".'],
  [{ maxActiveRuns: 0 }, "maxActiveRuns must be at least 1, but is 0."],
  [{ maxActiveRuns: 1.5 }, "maxActiveRuns must be a whole number, but is 1.5."],
  [{ start_date: "2026-03-09" }, 'unknown option "start_date". Did you mean "startDate"?'],
  [{ scheduleInterval: "@daily" }, 'Did you mean "schedule"?'],
  [{ retries: 2 }, "put it in defaultArgs."],
  [{ defaultArgs: { retrys: 1 } }, 'unknown option "retrys" in defaultArgs. Did you mean "retries"?'],
  [{ defaultArgs: { triggerRule: "all_done" } }, "Set it on each task that needs it."],
  [{ params: { region: "eu" } }, "params must be a schema"],
  [{ schedule: "@daily", params: z.object({ region: z.string() }) }, "Give each param a default"],
  [{ deadline: { after: "5m" } }, "deadline.callback must be a function or a list of functions, but is missing."],
  [{ onFailureCallback: [work, undefined] }, "onFailureCallback[1] must be a function"],
  [{ ignoreFindings: ["skipped-joins"] }, 'Did you mean "skipped-join"?'],
  [{ onFailureCallback: slack({ connection: "c", mentions: ["@etl"] }) }, "slack.mentions[0] must be a member id"],
  [{ defaultArgs: { onRetryCallback: [slack({ connection: "c", mention: [] } as any)] } }, 'Did you mean "mentions"?'],
  [{ deadline: { after: 1, callback: email({ to: "etl" }) } }, 'email.to must be an e-mail address, but is "etl".'],
  [{ onSuccessCallback: webhook({} as any) }, "webhook: give it either `url` or `connection`."],
  [{ onSuccessCallback: webhook({ url: "https://etl:pw@example.com" }) }, /code\. Put it in a connection\.$/],
  ["@daily", 'its options must be an object, but is "@daily".'],
])("the DAG options %j", (options, message) => expect(refusal(options)).toMatch(message));

test.each([
  [
    { triggerRule: "none_failed_min_one" },
    'task "t": unknown triggerRule "none_failed_min_one". Did you mean "none_failed_min_one_success"?',
  ],
  [{ retryDelay: "5x" }, 'retryDelay: "5x" is not a duration. Write one like'],
  [{ retries: -1 }, "retries must be at least 0, but is -1."],
  [{ retries: "3" }, 'retries must be a number, but is "3".'],
  [{ retryJitter: 2 }, "retryJitter must be at most 1"],
  [{ executionTimeout: 0 }, "executionTimeout must be longer than zero"],
  [{ timeout: "5m" }, 'Did you mean "executionTimeout"?'],
  [{ over: [1] }, "declare it with map"],
  [{ after: "a" }, 'after must be a task or a group, but got "a". Pass the handle'],
  [{ after: [undefined] }, "but got undefined."],
  [{ inputs: [1] }, "inputs must be an object that names each input"],
  [{ inputs: { rows: 1 } }, "inputs.rows must be a task"],
  [{ after: dag("other").empty("e") }, 'of another DAG, "other". Use waitForTask'],
  [{ outlets: ["a"] }, 'outlets[0] must be an asset, made with asset("name")'],
  [{ retryPolicy: [] }, "retryPolicy must be exceptionRetryPolicy([...])"],
  [{ retryPolicy: rules({ exception: "X", action: "reschedule" }) }, "`maxReschedules` or `rescheduleTimeout`"],
  [{ retryPolicy: rules({ exception: undefined, action: "skip" }) }, "rules[0].exception must be an error class"],
  [{ retryPolicy: chainRetryPolicy([rules({ exception: "X", action: "skp" })]) }, 'action "skp". Did you mean "skip"?'],
])("the task options %j", (options, message) => {
  expect(refusal({}, (d) => d.task("t", options, work))).toMatch(message);
});

const templated = taskKind({
  name: "templated",
  templates() {
    throw new Error("the template does not end.");
  },
  run: work,
});

test.each<[string, (d: any) => unknown]>([
  ["body must be a function, but is missing.", (d) => d.task("t")],
  ["body must be a function, but is a promise.", (d) => d.task("t", Promise.resolve())],
  ["the options go before the body", (d) => d.task("t", work, {})],
  ["an empty task does no work", (d) => d.empty("t", work)],
  ["an id is made of letters", (d) => d.task("a b", work)],
  ["an id has at most 250 characters", (d) => d.group("g").empty("t".repeat(249))],
  [`the task at ${FILE}:`, (d) => [d.empty("t"), d.empty("t")]],
  ["already has this id", (d) => [d.empty("g.t"), d.group("g").empty("t")]],
  ["in the cycle a → b → c → a.", (d) => ((a) => chain(a, d.empty("b"), d.empty("c"), a))(d.empty("a"))],
  ["in the cycle a → a.", (d) => ((a) => chain(a, a))(d.empty("a"))],
  ["use crossDownstream", (d) => chain([d.empty("a")], [d.empty("b"), d.empty("c")])],
  ["it has no tasks", (d) => d.empty("t", { after: d.group("g") })],
  ["6 tasks, and the limit is 5 (MILLRACE_MAX_TASKS_PER_DAG)", (d) => [..."abcdef"].map((id) => d.empty(id))],
  ["3 items, and the limit is 2 (MILLRACE_MAX_MAP_LENGTH)", (d) => d.map("t", { over: [1, 2, 3] }, work)],
  ["over must be an array", (d) => d.map("t", work)],
  ["over: item 0 is a function", (d) => d.map("t", { over: [work] }, work)],
  ["mappings do not nest", (d) => d.mapGroup("g", { over: [1] }, (g) => g.map("t", { over: [1] }, work))],
  [
    "taskCatchup cannot",
    (d) => d.mapGroup("g", { over: d.task("list", work) }, (g) => g.task("t", { taskCatchup: true }, work)),
  ],
  ["no async function", (d) => d.mapGroup("g", { over: [1] }, async (g) => g.empty("t"))],
  ['setups names "s". Declare that with setup.', (d) => d.teardown("t", { setups: d.task("s", work) }, work)],
  ["Remove this option.", (d) => d.teardown("t", { triggerRule: "always" }, work)],
  ["body must be a DAG or its id, but is 5.", (d) => d.triggerDag("t", 5)],
  ["must be a kind", (d) => d.use("dbt", "t", 1)],
  ['task "t": the template does not end.', (d) => d.use(templated, "t", "{{")],
])("%s", (message, build) => expect(refusal({}, build)).toMatch(message));

test("a problem is at the line that declared its task", () => {
  const made = dag("d");
  made.task("fine", work);
  made.task("slip", { retries: -1 }, work);
  const [problem] = describeDags(made).problems;
  expect(readFileSync(import.meta.filename, "utf8").split("\n")[problem!.place.line! - 1]).toContain('task("slip"');
});

test("one slip in a loop is not reported without end", () => {
  const made = dag("d");
  for (let n = 0; n < 100; n++) made.task(`t${n}`, { retries: -1 }, work);
  expect(describeDags(made).problems).toHaveLength(20);
});

test("of two DAGs with one id, the first stays", () => {
  const { dags, problems } = describeDags([dag("d", { tags: ["first"] }), dag("d")]);
  expect(dags).toMatchObject([{ tags: ["first"] }]);
  expect(problems).toMatchObject([{ dagId: null, message: expect.stringContaining("already has this id") }]);
});

test("a DAG that is not exported is reported by its own file only", () => {
  dag("forgotten");
  expect(describeDags([], {}, FILE).problems).toMatchObject([{ message: expect.stringContaining("not exported") }]);
  dag("imported");
  expect(describeDags([], {}, "other.ts").problems).toEqual([]);
});

test("a bad listener hears nothing, and keeps its position", () => {
  const found = describeDags([listener({ onDagRunFaild: work } as any), listener({ onDagRunFailed: work })]);
  expect(found.listeners).toEqual([[], ["onDagRunFailed"]]);
  expect(found.problems[0]!.message).toBe('listener: unknown option "onDagRunFaild". Did you mean "onDagRunFailed"?');
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { encodeValue } from "../../src/model/values.ts";
import { checkTemplates } from "../../src/runner/describe/check-templates.ts";
import { type DagOptions, dag, renderer, taskKind } from "../../src/sdk/index.ts";
import { unknownNames } from "../../src/sdk/templates/unknown-names.ts";
import recorded from "../fixtures/airflow/templates.json" with { type: "json" };
import { connectionOf, DAY_START, describeDags } from "../support/in-process.ts";
import { awkwardText, type Given, runTask } from "../support/templates.ts";

const text = taskKind<string>({
  name: "text",
  templates: (body) => ({ body }),
  run: (call) => renderer(call).text("body", call.body),
});

async function render(template: string, given: Given = {}, options: DagOptions = {}, taskOptions = {}) {
  const d = dag("d", options);
  d.task("up", () => 1);
  d.map("each", { over: [1, 2] }, () => 1);
  d.use(text, "t", taskOptions, template);
  const { output, error } = await runTask(d, given);
  return output ?? `error: ${error}`;
}

describe("what Airflow renders", () => {
  const { context } = recorded;
  const params = { "~standard": { validate: (conf: any) => ({ value: { ...context.params, ...conf } }) } };
  const ERRORS = {
    UndefinedError: /is not defined|has no "missing"/,
    AirflowRuntimeError: /no variable "missing"/,
    TemplateSyntaxError: /syntax error on line 1/,
  };

  test.each(recorded.cases)("$template", async ({ template, output, error }) => {
    const d = dag(context.dag_id, { params, timezone: context.timezone });
    d.use(text, context.task_id, template);
    const result = await runTask(d, {
      taskId: context.task_id,
      runId: context.run_id,
      tryNumber: context.try_number,
      conf: context.conf,
      logicalDate: Date.parse(context.logical_date),
      intervalStart: Date.parse(context.data_interval_start),
      intervalEnd: Date.parse(context.data_interval_end),
      services: { variable: async (key) => (context.variables as any)[key] ?? null },
    });
    if (error === undefined) expect([result.output, result.rendered]).toEqual([output, { body: output }]);
    else expect(result.error).toMatch((ERRORS as any)[error]);
  });
});

test.each([
  ["{{ 7 // 2 }} {{ 7 / 2 }} {{ 4 / 2 }} {{ -7 % 3 }} {{ 2 ** 64 }}", "3 3.5 2.0 2 18446744073709551616"],
  ["{{ 1 < 5 < 3 }} {{ 2.5 | round }} {{ '%03d-%s' % (7, 'a') }}", "False 2.0 007-a"],
  ["{{ '{}-{:02d}'.format('a', 3) }} {{ 'a,b'.split(',')[-1] }} {{ 'abc'[::-1] }}", "a-03 b cba"],
  ["{% for k, v in {'a': 1, 'b': 2}.items() if v > 1 %}{{ k }}{{ loop.index }}{% endfor %}", "b1"],
  ["{% set n = namespace(s=0) %}{% for i in range(4) %}{% set n.s = n.s + i %}{% endfor %}{{ n.s }}", "6"],
  ["{% macro m(a, b=2) %}{{ a }}{{ b }}{% endmacro %}{{ m(1) }}{{ m(1, b=3) }}", "1213"],
  ["{{ [{'a': 2}, {'a': 1}] | sort(attribute='a') | map(attribute='a') | list }}", "[1, 2]"],
  ["{{ [1, 2, 3] | select('odd') | sum }} {{ 6 is divisibleby(3) }} {{ nope is defined }}", "4 True False"],
  ["{% raw %}{{.State}} \\n{% endraw %} ${#list[@]} {{ '${#' }}", "{{.State}} \\n ${#list[@]} ${#"],
  ["\uFEFFa\r\n{{ ds }}\r\n", "a\n2026-03-09"],
  ["{{ logical_date.subtract(months=1).end_of('month') | ds }}", "2026-02-28"],
  ["{{ logical_date.in_timezone('Asia/Tokyo').format('YYYY-MM-DD HH:mm Z') }}", "2026-03-09 09:00 +09:00"],
  ["{{ (data_interval_end - data_interval_start).total_seconds() | int }}", "86400"],
  [
    "{{ macros.datetime.strptime(ds, '%Y-%m-%d') + macros.dateutil.relativedelta.relativedelta(months=10) }}",
    "2027-01-09 00:00:00",
  ],
  [
    "{{ 2 == 2 == 2 }} {{ (1 < 2) == (2 < 3) }} {{ 'a b  c'.split(none, 1) }} {{ '\\d' }}",
    "True True ['a', 'b  c'] \\d",
  ],
  ["{{ 'a b/c' | urlencode }} {{ macros.json.loads('[1, null]') }}", "a%20b/c [1, None]"],
])("%s", async (template, expected) => {
  expect(await render(template)).toBe(expected);
});

test.each([
  ["{{ ds_nodsh }}", 'Cannot render body: "ds_nodsh" is not defined. Did you mean "ds_nodash"?'],
  ["{{ execution_date }}", "use logical_date"],
  ["{{ ds | uper }}", 'Did you mean "upper"?'],
  ["a\n{% if ds %}\nb", "line 2: {% if %} has no {% endif %}"],
  ["{{ since_last_success.start }}", "taskCatchup: true"],
  ["{{ ti.xcom_pull(task_ids='upp') }}", 'Did you mean "up"?'],
  ["{{ 'x' | int }}", "'x' is not a number"],
  ["{{ range(10 ** 9) }}", "at most 100000"],
  ["{{ 'x' * 10 ** 9 }}", "more than"],
  ["{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "calls itself without end"],
])("%s is refused", async (template, message) => {
  expect(await render(template)).toContain(message);
});

test("dates are in the DAG's zone, and a day is a calendar day", async () => {
  const template = "{{ ds }} {{ ts }} {{ logical_date - macros.timedelta(days=1) }}";
  expect(await render(template, {}, { timezone: "America/New_York" })).toBe(
    "2026-03-08 2026-03-08T20:00:00-04:00 2026-03-07 20:00:00-05:00",
  );
});

test("xcom_pull gives outputs, their fields, and a mapped task's list", async () => {
  const outputs: any = { up: { rows: 3, at: new Date(DAY_START) }, each: ["a", "b"] };
  const services = { output: async ({ taskId }: any) => (taskId in outputs ? encodeValue(outputs[taskId]) : null) };
  const calls = [
    "'up').at | ds",
    "task_ids='up', key='rows')",
    "'each')",
    "'each', map_indexes=1)",
    "'t')",
    "'t', default=0)",
  ];
  const template = calls.map((call) => `{{ ti.xcom_pull(${call} }}`).join(" ");
  expect(await render(template, { services })).toBe("2026-03-09 3 ['a', 'b'] b None 0");
});

test("user macros may be values, functions or async functions", async () => {
  const userDefinedMacros = {
    team: "data",
    year: (date: Date) => date.getUTCFullYear(),
    twice: async (n: number) => n * 2,
  };
  const template = "{{ team }} {{ twice(year(logical_date)) + 1 }}";
  expect(await render(template, {}, { userDefinedMacros })).toBe("data 4053");
});

test("previous, the last successful run and the catch-up window", async () => {
  const run = { runId: "r", state: "success", logicalDate: 0, intervalStart: 0, intervalEnd: 86_400_000 };
  const instance = { state: "success", tryNumber: 1, startDate: null, endDate: null };
  const services: any = {
    previous: async ({ state }: any) => (state === "success" ? { run, instance, output: encodeValue(5) } : null),
    previousSuccessfulRun: async () => run,
  };
  const template =
    "{{ previous(state='success').output }} {{ previous({'state': 'success'}).run.ds }} {{ previous(state='failed') }} " +
    "{{ prev_data_interval_end_success | ds }} {{ since_last_success.start | ds }}";
  const window = { start: 2 * 86_400_000, end: DAY_START };
  expect(await render(template, { services, window }, {}, { taskCatchup: true })).toBe(
    "5 1970-01-01 None 1970-01-02 1970-01-03",
  );
});

test("connections", async () => {
  const services = connectionOf({ host: "db", extra: { region: "eu" } });
  expect(await render("{{ conn.x.host }} {{ conn.get('x').extra_dejson.region }}", { services })).toBe("db eu");
});

test("a run's value is never rendered again", () =>
  fc.assert(
    fc.asyncProperty(awkwardText, async (x) => {
      expect(await render("<{{ params.x }}{{ params.x | safe }}>", { conf: { x } })).toBe(`<${x}${x}>`);
    }),
    { seed: 1 },
  ));

test("no member leads to JavaScript", async () => {
  const roots = [
    "params",
    "params.list",
    "ds",
    "'a'",
    "[]",
    "{}",
    "logical_date",
    "macros",
    "macros.datetime",
    "fn",
    "range",
    "ti",
  ];
  const members = [
    "constructor",
    "__proto__",
    "prototype",
    "call",
    "bind",
    "toString",
    "valueOf",
    "run",
    "pieces",
    "length",
  ];
  for (const root of roots) {
    const template = members.map((name) => `{{ (${root})['${name}'] is defined }}`).join("");
    const options = { userDefinedMacros: { fn() {} } };
    expect(await render(template, { conf: { list: [1] } }, options), root).toBe("False".repeat(members.length));
  }
  expect(await render("{{ ds.constructor('1') }}")).toContain('has no "constructor"');
  expect(await render("{{ constructor }}")).toContain("is not defined");
  expect(await render("{{ ds | constructor }}")).toContain("no filter");
  expect(await render("{% set params.x = 1 %}")).toContain("can be set");
});

test("any expression gives text or a template's own error", () => {
  const atom = fc.constantFrom(
    ...[
      "1",
      "-2",
      "0",
      "2.5",
      "'a'",
      "''",
      "'%s'",
      "none",
      "true",
      "[]",
      "[1, 'b']",
      "(1, 2)",
      "{'a': 1}",
      "ds",
      "nope",
    ],
    ...["logical_date", "macros.timedelta(hours=1)", "params", "var", "macros", "range", "10 ** 30"],
  );
  const name = (names: string) => fc.constantFrom(...names.split(" "));
  const filters = name(
    "ds ts int float round abs join tojson first sort sum map select replace format indent list urlencode max default",
  );
  const methods = name("split format get items strftime add replace zfill index start_of in_timezone join a days year");
  const { expression } = fc.letrec<{ expression: string }>((tie) => {
    const e = tie("expression");
    const args = fc.array(e, { maxLength: 2 }).map((list) => list.join(", "));
    return {
      expression: fc.oneof(
        { maxDepth: 2 },
        atom,
        fc.tuple(e, name("+ - * / // % ** ~ == < in and or"), e).map(([a, op, b]) => `(${a} ${op} ${b})`),
        fc.tuple(e, filters, args).map(([a, filter, list]) => `((${a}) | ${filter}(${list}))`),
        fc.tuple(e, methods, args).map(([a, method, list]) => `(${a}).${method}(${list})`),
        fc.tuple(e, name("[ [: [::"), e).map(([a, open, b]) => `(${a})${open}${b}]`),
      ),
    };
  });
  return fc.assert(
    fc.asyncProperty(expression, async (source) => {
      expect(await render(`{{ ${source} }}`)).not.toMatch(/^error: (?!Cannot render body)|\[object |undefined|NaN/);
    }),
    { seed: 2, numRuns: Number(process.env.FUZZ_RUNS ?? 1500) },
  );
});

test("unknownNames lists what nobody defines", () => {
  const template =
    "{% set a = 1 %}{% for k, v in params.items() %}{{ a + k ~ v.typo ~ loop.index }}{% endfor %}{{ mine(days=dss) | uper }}" +
    "{{ maybe | default(1) }}{{ ds is strng }}{{ ds is divisibleby(2) }}{{ {'k': other}[key] }}{{ not true and -1 }}";
  expect(unknownNames(template, ["mine"]).map(({ name }) => name)).toEqual(["dss", "other", "key", "uper", "strng"]);
});

test("a syntax error and an unknown name are found when the DAG loads", async () => {
  const [broken, typo] = [dag("broken"), dag("typo")];
  broken.shell("t", "echo\ndocker inspect -f '{{.State}}'");
  typo.shell("t", { env: { DAY: "{{ execution_date }}" } }, "true");
  const { dags, problems } = await checkTemplates(describeDags([broken, typo]), "dags.ts");
  expect(problems.map(({ message }) => message)).toEqual([expect.stringMatching(/script.*line 2.*\{% raw %\}/)]);
  expect(dags.map(({ tasks }) => tasks[0]!.unknownNames)).toEqual([
    [{ field: "env.DAY", name: "execution_date", nearest: "logical_date" }],
  ]);
});

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { writeDagSchema } from "../../scripts/dag-schema.mjs";
import { openDagFolder } from "../support/dag-folder.ts";
import { createProject, ROOT } from "../support/project.ts";

const ORDERS = readFileSync(join(ROOT, "test/fixtures/orders.dag.yaml"), "utf8");
const unplaced = (spec) => JSON.parse(JSON.stringify(spec, (key, value) => (key === "place" ? undefined : value)));

test("a YAML DAG has the spec of the same DAG in TypeScript", async () => {
  const folder = await openDagFolder({
    "same.dag.yaml": `
      schedule: { any_of: [prices, { all_of: [stock, { asset: rates }] }] }
      start_date: 2026-03-01
      catchup: no
      description:
      deadline: { after: 2h, callback: [{ email: { to: ops@example.com } }, { webhook: { connection: pager } }] }
      tasks:
        load:
          after: extract
          default_args: { retries: 4, execution_timeout: null }
          tasks:
            extract: { sql: q.sql, connection: db, after: extract }
            2024: { shell: "true", over: [1, 2], after: extract, pod: { resources: { limits: { cpu: 2 } } } }
        extract: { shell: ls, retry_policy: [{ exception: 404, action: skip }], role: sensor, poke_interval: 5 }`,
    "q.sql": "select 1",
    "twin.ts": `import { allOf, anyOf, asset, dag, email, exceptionRetryPolicy, taskKind, webhook } from "millrace";
      export const d = dag("twin", {
        schedule: anyOf(asset("prices"), allOf(asset("stock"), asset("rates"))), startDate: "2026-03-01",
        deadline: { after: "2h", callback: [email({ to: "ops@example.com" }), webhook({ connection: "pager" })] },
      });
      const shell = taskKind({ name: "shell", sensor: true, templates: (script) => ({ script }), run() {} });
      const extract = d.use(shell, "extract", { retryPolicy: exceptionRetryPolicy([{ exception: "404", action: "skip" }]), pokeInterval: "5s" }, "ls");
      const load = d.group("load", { after: extract, defaultArgs: { retries: 4, executionTimeout: null } });
      const inner = load.sql("extract", { connection: "db" }, "select 1");
      load.shell("2024", { over: [1, 2], after: inner, pod: { resources: { limits: { cpu: "2" } } } }, "true");`,
  });
  await folder.sync();
  expect(await folder.problems()).toEqual([]);
  expect({ ...unplaced((await folder.version("same")).spec), id: "twin" }).toEqual(
    unplaced((await folder.version("twin")).spec),
  );
  expect(await folder.sync({ "q.sql": "select 2" })).toEqual(["same.dag.yaml"]);
});

test("a file as Windows saves it gives the same version", async () => {
  const folder = await openDagFolder({ "o.dag.yaml": ORDERS });
  await folder.sync();
  const { id, spec } = await folder.version("orders");
  expect(spec).toMatchObject({
    startDate: Date.parse("2026-03-01T00:00+01:00"),
    endDate: Date.parse("2026-12-31T06:00+01:00"),
    tags: ["sales", "2026"],
  });
  expect(
    spec.tasks.filter(({ group }) => group).map(({ retries, executionTimeoutMs }) => [retries, executionTimeoutMs]),
  ).toEqual([
    [0, 60_000],
    [1, 60_000],
  ]);
  await folder.sync({ "o.dag.yaml": `\uFEFF${ORDERS.replaceAll("\n", "\r\n")}` }, { reload: "all" });
  expect([(await folder.version("orders")).id, await folder.problems()]).toEqual([id, []]);
});

test("a YAML DAG runs, with its mapping, branch and teardown", async () => {
  const project = createProject({ "dags/orders.dag.yaml": ORDERS });
  expect(await project.json("check")).toEqual([]);
  expect((await project.run(["run", "orders", "--conf", '{"limit":0}'])).stderr).toContain("limit");
  await project.ok("run orders --date 2026-03-09");
  const rows = await project.json("tasks states-for-dag-run orders 2026-03-09");
  const inState = (wanted) =>
    rows
      .filter(({ state }) => state === wanted)
      .map(({ task_id }) => task_id)
      .sort();
  expect(inState("skipped")).toEqual(["aggregate", "next", "report", "wait"]);
  expect(inState("success")).toEqual([
    "close",
    "done",
    "each.fetch",
    "each.fetch",
    "each.store",
    "each.store",
    "list",
    "open",
    "pick",
  ]);
  expect((await project.ok("tasks logs orders each.store 2026-03-09 --map-index 1")).stdout).toContain(
    "007 b 1.10 eu lake",
  );
});

test("a rule matches a program's exit code", async () => {
  const folder = await openDagFolder({
    "d.dag.YAML": "tasks:\n  t:\n    shell: exit 75\n    retry_policy: [{ exception: 75, action: skip }]",
  });
  await folder.sync();
  expect(await folder.run("d")).toMatchObject({ kind: "failed", decision: { action: "skip" } });
});

const task = (options: string) => `tasks:\n  a:\n    shell: ls\n    ${options}\n`;

/** Slips that an editor can find too. */
const SLIPS = {
  option: task("retrys: 2"),
  camel: task("retryDelay: 5m"),
  rule: task("trigger_rule: all_sucess"),
  role: task("role: cleanup"),
  "two-kinds": task("sql: select 1"),
  policy: task("retry_policy:\n      - exception: X\n        action: retyr"),
  "policy-form": task("retry_policy: always"),
  notifier: task("on_failure_callback: pager"),
  "notifier-option": task("on_failure_callback:\n      - slack:\n          conection: a"),
  env: task("env:\n      MY_VAR: [1]"),
  kind: "tasks:\n  a:\n    shel: ls\n",
  body: "tasks:\n  a:\n    command: ls -l\n",
  list: "tasks:\n  - task_id: a\n",
  top: "name: x\ntask: {}\nschedule_interval: '@daily'\n",
  schedule: "schedule: { evry: 5m }\ntasks: {}\n",
};

test("each slip is reported at its line and column, with the way out", async () => {
  const others = {
    after: task("after: [a2]\n  b:\n    empty:\n    after: a, b"),
    "notifier-text": task('on_failure_callback: { slack: { connection: a, text: "{{ ds }}" } }'),
    fence: `\`\`\`yaml\n${task("")}\`\`\`\n`,
    nbsp: `catchup:\u00a0false\n${task("")}`,
    latin: Buffer.from(task("doc: café"), "latin1"),
    cycle: task("after: b\n  b:\n    empty:\n    after: a"),
    duration: task("retry_delay: 5 parsecs"),
    "sql-file": "tasks:\n  a:\n    connection: db\n    sql: missing.sql\n",
    template: "tasks:\n  a:\n    shell: {{ ds }}\n",
    colon: "tasks:\n  a:\n    shell: echo note: hi\n",
    preset: "schedule: @daily\n",
    tab: "tasks:\n\ta: 1\n",
    twice: "tasks:\n  a: { empty: }\n  a: { empty: }\n",
    alias: "x-a: &base { retries: 1 }\ndefault_args: *bsae\n",
    param: "params:\n  n: { type: integer, default: x }\ntasks: {}\n",
    date: "start_date: 01/02/2026\ntasks: {}\n",
    empty: "",
    airflow: "tasks:\n  a: { bash_command: ls }\n  b: { python_callable: main }\n  c: { operator: Bash }\n",
    bomb: Array.from({ length: 9 }, (_, at) => `x-${at}: &a${at} [${Array(9).fill(at ? `*a${at - 1}` : 1)}]`).join(
      "\n",
    ),
  };
  const files = Object.entries({ ...SLIPS, ...others }).map(([name, text]) => [`${name}.dag.yaml`, text]);
  const folder = await openDagFolder(Object.fromEntries(files));
  await folder.sync();
  expect(await folder.dagIds()).toEqual([]);
  await expect(`${(await folder.problems()).join("\n")}\n`).toMatchFileSnapshot("yaml-problems.txt");
});

test("the JSON Schema takes what loads, and refuses slips", async () => {
  const folder = mkdtempSync(join(tmpdir(), "millrace-schema-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await writeDagSchema(ROOT, join(folder, "schema.json"));
  const schema = JSON.parse(readFileSync(join(folder, "schema.json"), "utf8"));
  const validate = new Ajv({ strict: false }).compile(schema);
  const documented = [
    ...readFileSync(join(ROOT, "docs/yaml.md"), "utf8").matchAll(/```yaml\n([^`]*^tasks:[^`]*)```/gm),
  ].map(([, text]) => text!);
  expect(documented.length).toBeGreaterThan(2);
  for (const text of [ORDERS, ...documented])
    expect(validate(parse(text, { merge: true })) || validate.errors).toBe(true);
  expect(Object.keys(SLIPS).filter((name) => validate(parse(SLIPS[name])))).toEqual([]);
  expect(JSON.stringify(schema)).toContain("How many more tries follow a failure");

  const docs = await openDagFolder({
    "load.sql": "select 1",
    ...Object.fromEntries(documented.map((text, at) => [`d${at}.dag.yaml`, text])),
  });
  await docs.sync();
  expect(await docs.problems()).toEqual([]);
});

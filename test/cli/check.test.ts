import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openDagFolder } from "../support/dag-folder.ts";
import { createProject } from "../support/project.ts";

const FAULTY = `import { dag, exceptionRetryPolicy } from "millrace";
export const d = dag("d", { schedule: "@daily", catchup: true, startDate: new Date(new Date().getFullYear(), 0), dagrunTimeout: "1m" });
const pick = d.branch("pick", ({ ds }) => (ds > "2026" ? "left" : "rihgt"));
const left = d.shell("left", { after: pick, pool: "db" }, "echo {{ dss }}");
const right = d.task("right", { after: pick, dependsOnPast: true, retries: 1 }, () => {});
d.empty("join", { after: [left, right] });
const retryPolicy = exceptionRetryPolicy([{ exception: TypeError, action: "retry" }, { exception: Error, action: "skip" }, { exception: "EPIPE", action: "fail" }]);
const work = d.task("work", { retryPolicy }, () => {});
d.empty("never", { after: [work, d.empty("alert", { after: work, triggerRule: "one_failed" })] });
`;

test("check reports every kind of finding at its line, and leaves no state", async () => {
  const project = createProject({
    "dags/d.ts": FAULTY,
    "dags/a.ts": 'import "./_bad.ts";',
    "dags/b.ts": 'import "./_bad.ts";',
    "dags/_bad.ts": "let;;)",
  });
  const { code, stdout } = await project.run("check -o json");
  const rows = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(rows.map((row) => `${row.file}:${row.line} ${row.severity} ${row.code}`)).toMatchInlineSnapshot(`
    [
      "dags/_bad.ts:1 error load-error",
      "dags/d.ts:2 warning moving-start-date",
      "dags/d.ts:3 error unknown-branch-target",
      "dags/d.ts:4 error unknown-template-name",
      "dags/d.ts:4 warning unknown-pool",
      "dags/d.ts:5 warning depends-on-past-catchup",
      "dags/d.ts:5 warning retries-exceed-timeout",
      "dags/d.ts:6 error skipped-join",
      "dags/d.ts:8 warning hidden-retry-rule",
      "dags/d.ts:8 warning skip-every-error",
      "dags/d.ts:8 warning retry-without-retries",
      "dags/d.ts:9 error never-runs",
    ]
  `);
  expect(rows.filter(({ fix }) => !fix)).toMatchObject([{ code: "load-error" }]);
  expect(existsSync(project.path(".millrace"))).toBe(false);
});

test("warnings pass unless strict, show before a run, and pools are read from the database", async () => {
  const source = (options: string) =>
    `import { dag } from "millrace"; export const d = dag("d", { dagrunTimeout: "1m" }); d.task("t", { ${options} }, () => {});`;
  const project = createProject({ "dags/d.ts": source("retries: 1") });
  expect((await project.ok("check")).stdout).toContain("warning retries-exceed-timeout");
  expect((await project.run("check --strict")).code).toBe(1);
  expect((await project.ok("run d")).stderr).toContain("warning retries-exceed-timeout");

  project.write("dags/d.ts", source('retries: 1, pool: "db", ignoreFindings: ["retries-exceed-timeout"]'));
  const before = readFileSync(project.path(".millrace/millrace.db"));
  expect(await project.run("check")).toMatchObject({ code: 1, stdout: expect.stringContaining("error unknown-pool") });
  expect(readFileSync(project.path(".millrace/millrace.db")).equals(before)).toBe(true);
  await project.ok("pools set db 1");
  expect(await project.ok("check")).toMatchObject({ stdout: "", stderr: "Checked 1 DAG in 1 file: no findings.\n" });
  expect((await project.ok("dags show d -o mermaid")).stdout).toBe('flowchart LR\n  n0["t"]\n');
});

test("a branch's body is read for what it returns, and for nothing else", async () => {
  const bodies = {
    '({ ds }) => (ds === "monday" ? "a" : null)': [[], "none", []],
    'async ({ ds }) => { if (ds) return ["a", "b"]; const other = () => "inner"; return "typo"; }': [
      [["g.a", "g.b"]],
      "none",
      ["typo"],
    ],
    'function ({ ds }) { let next = "a"; if (ds) next = "c"; return next; }': [[], "none", ["c"]],
    '({ ds }) => { const all = []; if (ds) all.push("a"); return all; }': [[], "list", []],
    '({ ds }) => ["a", "b"].filter((id) => ds.includes(id))': [[], "list", []],
    "({ ds }) => `path_${ds}`": [[], "none", []],
    '({ params }) => params.path ?? "g.a"': [[], "unknown", []],
    '(() => "typo").bind(null)': [[], "unknown", []],
  };
  const dags = Object.keys(bodies).map((body, at) => `make("d${at}", ${body})`);
  const folder = await openDagFolder({
    "d.ts": `import { dag } from "millrace";
      function make(id, body) { const d = dag(id), g = d.group("g"), after = g.branch("pick", body); g.empty("a", { after }); g.empty("b", { after }); return d; }
      export default [${dags}];`,
  });
  await folder.sync();
  for (const [at, [lists, rest, unknownTargets]] of Object.values(bodies).entries()) {
    expect((await folder.version(`d${at}`)).spec.tasks[0]?.branch, dags[at]).toEqual({ lists, rest, unknownTargets });
  }
});

test("only a start date that follows the clock moves", async () => {
  const starts = {
    now: "new Date()",
    week: "new Date(Date.now() - 6048e5).toISOString().slice(0, 10)",
    parts: "new Date(2026, 2, 1)",
    utc: "new Date(Date.UTC(2026, 2, 1))",
  };
  const dags = Object.entries(starts).map(([id, start]) => `dag("${id}", { startDate: ${start} })`);
  const folder = await openDagFolder({ "d.ts": `import { dag } from "millrace"; export default [${dags}];` });
  await folder.sync();
  const moves = await Promise.all(
    Object.keys(starts).map(async (id) => (await folder.version(id)).spec.startDateMoves),
  );
  expect(moves).toEqual([true, true, undefined, undefined]);
});

import { describe, expect, test } from "vitest";
import { createProject, type Project } from "../support/project.ts";
import { serve } from "../support/web-server.ts";

const MIB = 1024 * 1024;

/** Each process that it starts may have 384 MiB of memory, and 10 s of CPU. */
function capped(body: string, options = ""): Project {
  const project = createProject({
    "dags/d.ts": `import { dag } from "millrace"; export const d = dag("d", { ${options} }); ${body}`,
  });
  project.launcher = ["prlimit", `--data=${384 * MIB}`, "--cpu=10"];
  return project;
}

describe.runIf(process.platform === "linux")("far past its limit, and under a cap on memory and CPU,", () => {
  test.each([
    ["1,000,000 tasks", 'for (let n = 0; n < 1e6; n++) d.task("t" + n, () => n);', "MAX_TASKS_PER_DAG"],
    [
      "a chain of them",
      'for (let n = 0, after; n < 1e6; n++) after = d.empty("t" + n, { after });',
      "MAX_TASKS_PER_DAG",
    ],
    [
      "a task in each of 1,000,000 groups",
      'for (let n = 0; n < 1e6; n++) d.group("g" + n).empty("t");',
      "MAX_TASKS_PER_DAG",
    ],
    ["a list of 10,000,000 items", 'd.map("t", { over: Array(1e7).fill(0) }, () => 1);', "MAX_MAP_LENGTH"],
  ])("a file with %s is refused, and its other DAG loads", async (_, body, setting) => {
    const project = capped(`${body} export const other = dag("other"); other.empty("t");`);
    expect((await project.run("dags list-import-errors")).stdout).toContain(`MILLRACE_${setting}`);
    expect(await project.json("dags list")).toMatchObject([{ dag_id: "other" }]);
  });

  test("a YAML file with 1,000,000 tasks is refused", async () => {
    const project = capped('d.empty("t");');
    const tasks = Array.from({ length: 1e6 }, (_, n) => `  t${n}: { shell: "true" }\n`);
    project.write("dags/huge.dag.yaml", `tasks:\n${tasks.join("")}`);
    expect((await project.run("dags list-import-errors")).stdout).toContain("MILLRACE_MAX_TASKS_PER_DAG");
  });

  test("an output of 1 GiB, or a list of millions to map over, fails its task alone", async () => {
    const project = capped(`
      d.task("text", () => Array(1024).fill("x".repeat(${MIB})));
      d.task("bytes", () => Array(1024).fill(Buffer.alloc(${MIB})));
      d.task("one_text", () => "x".repeat(500 * ${MIB}));
      d.task("rows", () => Array(1e7).fill({ at: new Date(0), name: "a row" }));
      d.map("mapped", { over: d.task("list", () => Array(8e6).fill(0)) }, () => 1);
      d.map("picked", { over: d.task("field", () => ({ all: Array(5e6).fill({}) })).pick("all") }, () => 1);`);
    expect((await project.run("run d --date 2020-03-01")).code).toBe(1);
    const rows = await project.json("tasks states-for-dag-run d 2020-03-01");
    const named = rows.map((row) => [row.task_id, /MILLRACE_(\w+)/.exec(row.reason)?.[1] ?? row.reason ?? row.state]);
    expect(Object.fromEntries(named)).toEqual({
      ...Object.fromEntries(["text", "bytes", "one_text", "rows"].map((id) => [id, "MAX_OUTPUT_BYTES"])),
      ...{ list: "success", mapped: "MAX_MAP_LENGTH", field: "success", picked: "MAX_MAP_LENGTH" },
    });
  });

  test.each([
    "backfill create --dag-id d --from-date 1920-01-01 --to-date 2020-01-01",
    "run d -s 1920-01-01 -e 2020-01-01",
  ])("100 years of minutes are refused by `%s`", async (line) => {
    const project = capped(
      'd.empty("t");',
      'schedule: "* * * * *", startDate: "1900-01-01", timezone: "Europe/Berlin"',
    );
    expect(await project.run(line)).toMatchObject({ code: 2, stderr: expect.stringContaining("MAX_BACKFILL_RUNS") });
    expect(await project.json("dags list-runs d")).toEqual([]);
  });

  test("100 MiB of conf are refused, and the server goes on", async () => {
    const project = capped('d.empty("t");');
    const { admin } = await serve(project, "--no-scheduler");
    const body = `{"logical_date":null,"conf":{"text":"${"x".repeat(100 * MIB)}"}}`;
    expect(await admin.refusal("POST /api/v2/dags/d/dagRuns", body)).toMatch(/^413 .*MILLRACE_MAX_CONF_BYTES/);
    expect(await project.json("dags list-runs d")).toEqual([]);
    await admin.ok("GET /api/v2/dags/d");
  });

  test("a log of 1 GiB keeps its first and last 32 MiB", async () => {
    const project = capped(`d.task("t", () => {
      console.log("first");
      const lines = Buffer.from(("x".repeat(1023) + "\\n").repeat(1024));
      for (let n = 0; n < 1024; n++) process.stdout.write(lines);
      console.log("last");
    });`);
    project.launcher[2] = "--cpu=60";
    await project.ok("run d --date 2020-03-01");
    const { stdout } = await project.ok("tasks logs d t 2020-03-01");
    expect([stdout.slice(0, 6), Math.round(stdout.length / MIB), stdout.slice(-5)]).toEqual(["first\n", 64, "last\n"]);
    expect(stdout.slice(32 * MIB, 33 * MIB).includes("MILLRACE_LOG_KEEP_BYTES")).toBe(true);
  });
});

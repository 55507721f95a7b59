import { execFile } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { createProject, ROOT } from "../support/project.ts";

const ORDERS = `import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dag, slack } from "millrace";
export const orders = dag("orders", { schedule: "@daily", isPausedUponCreation: true, onSuccessCallback: slack({ connection: "none" }) });
const extract = orders.task("extract", { retries: 1 }, async (ctx) => {
  if (ctx.runId.startsWith("test")) setInterval(() => {}, 1000);
  if (ctx.tryNumber === 1 && existsSync("flaky")) throw new Error("flaked");
  console.log("token", await ctx.variable("api_token", { default: "none" }));
  await ctx.once("mail", () => appendFileSync("mails", "x"));
  return [1, 2];
});
const load = orders.task("load", { inputs: { rows: extract } }, ({ inputs }) => {
  appendFileSync("table", inputs.rows.join(""));
  return { table: "t", rows: readFileSync("table").length };
});
orders.check("count", { after: load }, () => ({ rows: { ok: true, value: readFileSync("table").length } }));
`;

describe("dags test", () => {
  test("runs without a home, passes over a retry's delay, and sends nothing", async () => {
    const project = createProject({ "dags/orders.ts": ORDERS, flaky: "" });
    const { stderr } = await project.ok("dags test orders 2026-03-09");
    expect(stderr).toMatch(/Error: flaked\n +at .*dags\/orders.ts:6:/);
    expect(stderr).toMatch(/slack sends nothing in a test\n.*orders for 2026-03-09 +success/);
    expect([project.read("table"), existsSync(project.path(".millrace"))]).toEqual(["12", false]);
  });

  test("--twice names what differs, reads and masks secrets, and stores no run", async () => {
    const project = createProject({ "dags/orders.ts": ORDERS });
    await project.ok("variables set api_token hunter2hunter2");
    const { code, stdout } = await project.run("dags test orders --twice");
    expect(stdout).toBe("token ***\ntoken ***\nload: output.rows was 2, then 4\ncount: check rows was 2, then 4\n");
    expect([code, project.read("mails")]).toEqual([1, "x"]);
    expect((await project.ok("dags test orders --twice -m ^load")).stderr).toContain("Both passes gave the same");
    expect(await project.json("dags list-runs orders")).toEqual([]);
  });

  test("a conf's secrets are masked", async () => {
    const source =
      'import { dag } from "millrace"; export const d = dag("d"); d.task("t", (c) => console.log(c.params.token));';
    const project = createProject({ "dags/d.ts": source });
    expect((await project.ok(["dags", "test", "d", "--conf", '{"token":"hunter2hunter2"}'])).stdout).toBe("***\n");
  });

  test("a task that ends the process does not pass for a success", async () => {
    const source = 'import { dag } from "millrace"; export const d = dag("d"); d.task("t", () => process.exit(0));';
    const project = createProject({ "dags/d.ts": source });
    expect(await project.run("dags test d")).toMatchObject({ code: 1, stderr: expect.stringContaining("cut short") });
    expect(await project.run("dags test e")).toMatchObject({ code: 2, stderr: expect.stringContaining('no DAG "e"') });
  });
});

describe("tasks test", () => {
  test("takes inputs from --outputs or the stored run, and leaves that run as it was", async () => {
    const project = createProject({ "dags/orders.ts": ORDERS.replace("onSuccessCallback", "onFailureCallback") });
    const line = "tasks test orders load 2026-03-09";
    expect(await project.run(line)).toMatchObject({ code: 2, stderr: expect.stringContaining("--outputs") });
    expect((await project.ok(`${line} --outputs {"extract":[7]}`)).stdout).toBe("{ table: 't', rows: 1 }\n");
    await project.ok("run orders --date 2026-03-09");
    const before = await project.json("tasks states-for-dag-run orders 2026-03-09");
    await project.ok(line);
    expect(project.read("table")).toBe("71212");
    project.write("flaky");
    expect((await project.run("tasks test orders extract 2026-03-09")).code).toBe(1);
    expect(await project.json("tasks states-for-dag-run orders 2026-03-09")).toEqual(before);
  });

  test("a debugger stops in the task, at its line in the source", async () => {
    const project = createProject({
      "dags/d.ts": `import { Session } from "node:inspector";
import { SourceMap } from "node:module";
import { dag } from "millrace";
export const d = dag("d");
d.task("t", () => {
  const [session, maps] = [new Session(), new Map<string, string>()];
  let place: any;
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => maps.set(params.scriptId, params.sourceMapURL!));
  session.on("Debugger.paused", ({ params }) => {
    const { scriptId, lineNumber, columnNumber } = params.callFrames[0].location;
    place = new SourceMap(JSON.parse(atob(maps.get(scriptId)!.split(",")[1]))).findEntry(lineNumber, columnNumber!);
  });
  session.post("Debugger.enable");
  debugger;
  console.log(place.originalSource, place.originalLine + 1);
});`,
    });
    expect((await project.ok("tasks test d t")).stdout).toBe(`file://${project.path("dags/d.ts")} 15\n`);
  });
});

test("the built kit works under node:test with mocked timers, from CommonJS and ESM", async () => {
  const body = `test("retries", async (t) => {
    t.mock.timers.enable();
    const d = dag("d");
    d.task("t", { retries: 1 }, () => 42);
    const run = await simulate(d, { tries: { t: ["fail", "real"] } });
    if (run.tasks.t.output !== 42) throw new Error(run.reason);
  });`;
  const names = { test: "node:test", dag: "millrace", simulate: "millrace/testing" };
  const header = (line: (name: string, from: string) => string) =>
    Object.entries(names)
      .map(([name, from]) => line(name, from))
      .join("\n");
  const project = createProject({
    "app/a.test.cjs": header((name, from) => `const { ${name} } = require("${from}");`) + body,
    "app/b.test.mjs": header((name, from) => `import { ${name} } from "${from}";`) + body,
  });
  mkdirSync(project.path("app/node_modules"));
  symlinkSync(ROOT, project.path("app/node_modules/millrace"));
  const args = ["--test", "--test-reporter=tap", "a.test.cjs", "b.test.mjs"];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: project.path("app") });
  expect(stdout).toContain("# pass 2");
});

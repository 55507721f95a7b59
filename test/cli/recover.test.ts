import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, type Project } from "../support/project.ts";
import { ordersDag, PRELUDE } from "./dags.ts";

/** What has run since the last call. */
function takeRan(project: Project): string[] {
  const lines = project.read("ran.txt").split("\n").filter(Boolean);
  project.write("ran.txt");
  return lines;
}

test("a failure is shown at its source line, with a command that resumes the run", async () => {
  const source = ordersDag();
  const project = createProject({ "dags/orders.ts": source, broken: "" });
  const { code, stdout, stderr } = await project.run(["run", "orders", "--date", "2 March 2020"]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  const line = source.split("\n").findIndex((text) => text.includes("throw new")) + 1;
  expect(stderr).toContain("TypeError: the warehouse is down");
  expect(stderr).toMatch(new RegExp(`dags/orders.ts:${line}:\\d+\n +${line} \\| .*throw new TypeError`));
  expect(await project.json("tasks states-for-dag-run orders 2020-03-02")).toMatchObject([
    { dag_id: "orders", task_id: "extract", map_index: -1, state: "success", try_number: 1 },
    { task_id: "load", state: "failed", reason: expect.stringContaining("the warehouse is down") },
    { task_id: "report", state: "upstream_failed", try_number: 0, start_date: null },
  ]);

  rmSync(project.path("broken"));
  takeRan(project);
  await project.ok(/millrace (tasks clear .*)/.exec(stderr)![1]!);
  expect(takeRan(project)).toEqual(["load 2020-03-02", "report 2020-03-02"]);
  expect((await project.ok("tasks logs orders load 2020-03-02")).stdout).toBe("loading, try 2\n");
  expect((await project.ok("tasks logs orders load 2020-03-02 --try 1")).stdout).toContain("the warehouse is down");
  const output = JSON.parse((await project.ok("tasks output orders extract 2020-03-02")).stdout);
  expect(output).toEqual({ ds: "2020-03-02", at: "1970-01-01T00:00:00.000Z", ids: ["1"] });

  expect((await project.ok("run orders --date 2020-03-02")).stderr).toMatch(/finished already.*tasks clear/);
  expect(takeRan(project)).toEqual([]);
  expect((await project.json("audit orders")).map(({ event }) => event)).toEqual(["clear", "trigger"]);
});

test("a clear previews, warns, refuses without a terminal, and then runs just its selection", async () => {
  const project = createProject({ "dags/orders.ts": ordersDag() });
  await project.ok("run orders -s 2020-03-01 -e 2020-03-03");
  takeRan(project);
  const selected = async (flags: string) =>
    (await project.json(`tasks clear orders --dry-run ${flags}`)).map((row) => `${row.task_id} ${row.logical_date[9]}`);
  expect(await selected("-t ^load$ -u -s 2020-03-02 -e 2020-03-02")).toEqual(["extract 2", "load 2"]);
  expect(await selected("-t rep --date 2020-03-02 --past")).toEqual(["report 1", "report 2"]);

  const refused = await project.run("tasks clear orders -t load -d --date 2020-03-02 --future");
  expect(refused).toMatchObject({ code: 2, stdout: "" });
  expect(refused.stderr).toMatch(/load \(success\).*warning: .*idempotent.*4 task instances in 2 runs.*--yes/s);
  expect((await project.ok("tasks clear orders --only-failed --yes")).stderr).toContain("Nothing is selected");

  await project.ok("tasks clear orders -t load -d --date 2020-03-02 --future --yes");
  expect(takeRan(project)).toEqual([]);
  await project.ok("run orders -s 2020-03-01 -e 2020-03-03");
  expect(takeRan(project).sort()).toEqual([
    "load 2020-03-02",
    "load 2020-03-03",
    "report 2020-03-02",
    "report 2020-03-03",
  ]);
});

test("one map index is cleared alone, and `once` holds until --reset-once", async () => {
  const project = createProject({
    "dags/m.ts": `${PRELUDE} export const m = dag("m");
      m.map("each", { over: ["a", "b", "c"] }, async ({ item, once }) => { ran(item); await once("mail", () => ran("mail " + item)); });`,
  });
  expect((await project.ok("run m -r one")).stderr).toMatch(/each +success +3 success/);
  takeRan(project);
  expect((await project.ok("tasks clear m -t each --map-index 1 -y --wait")).stderr).toMatch(/warning: .*once/);
  expect(takeRan(project)).toEqual(["b"]);
  await project.ok("tasks clear m -t each --map-index 1 -y --wait --reset-once");
  expect(takeRan(project)).toEqual(["b", "mail b"]);
  expect((await project.run("tasks state m each one")).stderr).toContain("map indexes 0 to 2");
});

test("a failed instance of a mapped task is shown with its item", async () => {
  const project = createProject({
    "dags/m.ts": `${PRELUDE} export const m = dag("m"); m.map("each", { over: ["1", "b.json"] }, ({ item }) => JSON.parse(item));`,
  });
  expect((await project.run("run m")).stderr).toContain("each[1] (b.json) failed");
});

test("marking a failed task success lets the tasks below it run", async () => {
  const project = createProject({ "dags/orders.ts": ordersDag(), broken: "" });
  await project.run("run orders --date 2020-03-01");
  takeRan(project);
  await project.ok("tasks mark orders success -t load --date 2020-03-01 --yes");
  await project.ok("run orders --date 2020-03-01");
  expect(takeRan(project)).toEqual(["report 2020-03-01"]);
  await project.ok("dags delete orders --yes");
  expect(await project.json("dags list-runs orders")).toEqual([]);
});

test("a backfill previews, pauses, and reruns only what its reprocess behaviour covers", async () => {
  const project = createProject({ "dags/orders.ts": ordersDag(), broken: "" });
  await project.run("run orders --date 2020-03-02");
  rmSync(project.path("broken"));
  await project.ok("run orders --date 2020-03-03");
  takeRan(project);
  const create =
    "backfill create --dag-id orders --from-date 2020-03-01 --to-date 2020-03-04 --reprocess-behavior failed";
  expect((await project.json(`${create} --dry-run`)).map(({ action }) => action)).toEqual([
    "create",
    "clear",
    "leave",
    "create",
  ]);

  const [{ id }] = await project.json(`${create} --run-backwards --max-active-runs 1`);
  await project.ok(`backfill pause ${id}`);
  expect(await project.run(`backfill wait ${id}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is paused"),
  });
  await project.ok(`backfill resume ${id}`);
  await project.ok(`backfill wait ${id}`);
  const reports = takeRan(project).filter((line) => line.startsWith("report"));
  expect(reports).toEqual(["report 2020-03-04", "report 2020-03-02", "report 2020-03-01"]);
  expect(await project.json("backfill list")).toMatchObject([{ state: "completed", success: 3, left_alone: 1 }]);
});

test("a posted asset event starts its DAG, and a callback that throws changes no state but is shown", async () => {
  const project = createProject({
    "dags/a.ts": `${PRELUDE}
      export const a = dag("a", { schedule: asset("table") });
      a.task("t", async (ctx) => ran((await ctx.triggeringAssetEvents())[0].extra.rows));
      export const b = dag("b", { onSuccessCallback: () => { console.log("paging"); throw new Error("no pager"); } });
      b.task("t", () => {});`,
  });
  expect((await project.run("assets post tabel")).stderr).toContain('Did you mean "table"?');
  await project.ok('assets post table --extra {"rows":7}');
  await project.ok("start --until-idle");
  expect(takeRan(project)).toEqual(["7"]);
  expect(await project.json("assets list")).toMatchObject([{ name: "table", scheduled_dags: ["a"] }]);

  expect((await project.ok("run b")).stderr).toMatch(/onSuccessCallback failed for b .*no pager/);
  const [failed] = await project.json("callbacks list");
  expect(failed).toMatchObject({
    callback: "onSuccessCallback",
    dag_id: "b",
    error: expect.stringContaining("no pager"),
  });
  expect((await project.ok(`callbacks logs ${failed.id}`)).stdout).toContain("paging");
});

test("an anchored pattern clears the tasks that it fits, and previous() passes a skip in a green run", async () => {
  const project = createProject({
    "dags/three.ts": `${PRELUDE}
      import { SkipTask } from "millrace";
      export const three = dag("three", { schedule: "@daily", maxActiveRuns: 1 });
      three.empty("load_a");
      three.empty("reload_a");
      three.task("load_b", async ({ ds, previous }) => {
        if (ds === "2020-03-02") throw new SkipTask("nothing new");
        ran(ds + " after " + (await previous({ state: "success" }))?.run.ds);
      });`,
  });
  await project.ok("run three -s 2020-03-01 -e 2020-03-03");
  expect(takeRan(project)).toEqual(["2020-03-01 after undefined", "2020-03-03 after 2020-03-01"]);
  await project.ok("tasks clear three -t ^load_.$ --date 2020-03-03 --yes");
  const rows = await project.json("tasks states-for-dag-run three 2020-03-03");
  expect(rows.filter(({ state }) => state === "none").map((row) => row.task_id)).toEqual(["load_a", "load_b"]);
});

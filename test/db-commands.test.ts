import { cpSync, existsSync, renameSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { ordersDag } from "./cli/dags.ts";
import { hasPostgres, startPostgres } from "./support/postgres.ts";
import { createProject, eventually, type Project } from "./support/project.ts";

/** `load` fails on the 3rd and the 4th, and prints its window. */
const DAILY = `
  import { dag } from "millrace";
  export const daily = dag("daily", { schedule: "@daily", startDate: "2026-03-01", endDate: "2026-03-04", catchup: true });
  daily.task("load", { taskCatchup: true }, async ({ ds, sinceLastSuccess, variable }) => {
    if (ds === "2026-03-03" || ds === "2026-03-04") throw new Error("down");
    console.log("since", sinceLastSuccess.start.toISOString(), await variable("greeting"));
  });`;

async function projectWithHistory(): Promise<Project> {
  const project = createProject({ "dags/daily.ts": DAILY });
  await project.ok("variables set greeting hello");
  await project.ok("start --until-idle");
  return project;
}

async function days(project: Project): Promise<number[]> {
  const runs = await project.json("dags list-runs daily");
  return runs.map(({ logical_date }) => new Date(logical_date).getUTCDate()).sort();
}

/** The next run needs the history, the code and the secret. */
async function expectToCatchUp(project: Project): Promise<void> {
  await project.ok("run daily --date 2026-03-05");
  expect((await project.ok("tasks logs daily load 2026-03-05")).stdout).toContain("since 2026-03-03T00:00:00.000Z");
}

test("db clean beside a scheduler leaves no gap, and the schedule does not make the runs again", async () => {
  const project = await projectWithHistory();
  project.write("dags/daily.ts", DAILY.replace("2026-03-04", "2026-03-07"));
  const scheduler = project.spawn("start --no-server");
  await eventually(async () => (await project.json("dags list-runs daily --state success")).length === 5);
  const clean = "db clean --clean-before-timestamp 2100-01-01";
  expect(await project.json(`${clean} --dry-run`)).toMatchObject([{ dag_id: "daily", runs: 5, task_instances: 5 }]);
  expect(await project.run(clean)).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect(await days(project)).toHaveLength(7);
  expect((await project.ok(`${clean} --yes`)).stderr).toContain("Deleted 5 runs");
  await scheduler.signal("SIGTERM");
  await project.ok("start --until-idle");
  expect(await days(project)).toEqual([6, 7]);
});

test("db clean archives nothing", async () => {
  const project = createProject({ "dags/orders.ts": ordersDag("catchup: true") });
  await project.ok("start --until-idle");
  const database = new Sqlite(project.path(".millrace/millrace.db"), { readonly: true });
  onTestFinished(() => void database.close());
  const tables = database.prepare("select name from sqlite_master").pluck();
  const before = tables.all();
  expect((await project.ok("db clean --older-than 1ms --yes")).stderr).toMatch(/Deleted [1-9]/);
  expect(tables.all()).toEqual(before);
});

test("a failing task's window survives db clean, a new key, a backup and its restore", async () => {
  const project = await projectWithHistory();
  await project.ok("db clean --older-than 1ms --yes");
  await project.ok("db rotate-key");
  expect((await project.ok("db backup backups/one")).stderr).toMatch(/key is not in it.*secret\.key/);
  await project.ok("dags delete daily --yes");
  renameSync(project.path(".millrace"), project.path("broken"));
  cpSync(project.path("backups/one"), project.path(".millrace"), { recursive: true });
  cpSync(project.path("broken/secret.key"), project.path(".millrace/secret.key"));
  expect((await project.ok("tasks logs daily load 2026-03-02")).stdout).toContain("since 2026-03-02");
  await expectToCatchUp(project);
});

test.skipIf(!hasPostgres)("after db copy, work goes on in PostgreSQL", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const project = await projectWithHistory();
  project.env.MILLRACE_DATABASE_URL = await postgres.freshDatabase();
  await project.ok("db migrate");
  await project.ok("db copy");
  await expectToCatchUp(project);
  expect(await days(project)).toEqual([1, 2, 3, 4, 5]);
});

test("start removes logs past their retention, and keeps the runs", async () => {
  const project = await projectWithHistory();
  await project.ok("start --until-idle", { env: { MILLRACE_LOG_RETENTION: "1ms" } });
  expect((await project.run("tasks logs daily load 2026-03-02")).stdout).not.toContain("since");
  expect(await days(project)).toEqual([1, 2, 3, 4]);
});

test("wrong input is refused, and leaves no home behind", async () => {
  const project = createProject();
  for (const [line, message] of [
    ["db clean --yes", "Say what is old"],
    ["db clean --older-than 30", '"30d"'],
    ["db clean --older-than 1d --dag-ids ,", "names no DAG"],
    ["db backup here", "There is no database"],
    ["db copy", "MILLRACE_DATABASE_URL"],
  ]) {
    expect(await project.run(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect(existsSync(project.path(".millrace"))).toBe(false);
});

import { spawn } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { createProject, type Project, ROOT, Running } from "./support/project.ts";

function example(name: string, env = {}) {
  const project = createProject({}, env);
  cpSync(join(ROOT, "examples", name, "dags"), project.path("dags"), { recursive: true });
  return project;
}

function query(project: Project, file: string, sql: string): any[] {
  const database = new Sqlite(project.path(`data/${file}`), { readonly: true });
  onTestFinished(() => void database.close());
  return database.prepare(sql).raw().all();
}

const filesIn = (project: Project, folder: string) => readdirSync(project.path(folder), { recursive: true }).sort();

test.each(["flights", "hourly-catchup", "partitions", "shop"])("check finds nothing in %s", async (name) => {
  expect(await example(name).json("check")).toEqual([]);
});

test("flights: 90 days load every flight, and a cleared day leaves the table identical", async () => {
  const project = example("flights");
  const table = () => query(project, "flights.db", "SELECT * FROM airport_days");
  const source = JSON.parse(readFileSync(join(ROOT, "node_modules/vega-datasets/data/flights-20k.json"), "utf8"));
  await project.ok("run flights -s 2001-01-01 -e 2001-03-31");
  expect(query(project, "flights.db", "SELECT count(DISTINCT day), sum(flights), sum(late) FROM airport_days")).toEqual(
    [[90, 20_000, source.filter(({ delay }: any) => delay >= 15).length]],
  );
  const badDays = "SELECT day || '.txt' FROM airport_days GROUP BY day HAVING sum(late) >= 0.35 * sum(flights)";
  expect(filesIn(project, "data/alerts")).toEqual(query(project, "flights.db", badDays).flat());
  expect(readdirSync(project.path("data")).sort()).toEqual(["alerts", "flights.db"]);

  const before = table();
  await project.ok("tasks clear flights --date 2001-02-14 --yes --wait");
  const states = await project.json("tasks states-for-dag-run flights 2001-02-14");
  expect(states.find(({ task_id }) => task_id === "load")).toMatchObject({ state: "success", try_number: 2 });
  expect(table()).toEqual(before);

  // As a second `npm start` does.
  await project.ok("run flights -s 2001-01-01 -e 2001-03-31");
});

test("hourly-catchup: the next run loads the hour that failed", async () => {
  const project = example("hourly-catchup");
  expect((await project.run("run readings -s 2026-03-09T00:00 -e 2026-03-09T05:00")).code).toBe(1);
  const loads = query(project, "readings.db", "SELECT substr(loaded_by, 12, 2), count(*) FROM readings GROUP BY 1");
  expect(Object.fromEntries(loads)).toEqual({ "00": 4, "01": 4, "03": 8, "04": 4, "05": 4 });
  const render = "tasks render readings load 2026-03-09T03:00";
  expect(await project.json(render)).toEqual(await project.json(`${render} --try 1`));
});

test("partitions: each store gets its folder, and one can be run again", async () => {
  const project = example("partitions");
  await project.ok("run partitions --date 2026-03-09");
  const files = filesIn(project, "data");
  expect(files).toHaveLength(7);
  expect(project.read("data/day=2026-03-09/store=O'Brien%20%26%20Sons/sales.csv")).toMatch(
    /^2026-03-09,17,O'Brien & Sons\n/,
  );

  await project.ok("tasks clear partitions -t download --map-index 2 --downstream --date 2026-03-09 --yes --wait");
  const states = await project.json("tasks states-for-dag-run partitions 2026-03-09");
  expect(states.filter(({ task_id }) => task_id === "store.publish").map((row) => row.try_number)).toEqual([1, 1, 2]);
  expect(filesIn(project, "data")).toEqual(files);
});

test("shop: orders are loaded, and their report is sent once", async () => {
  const api = new Running(spawn(process.execPath, [join(ROOT, "examples/shop/api.mjs"), "0"]));
  onTestFinished(() => void api.signal("SIGKILL"));
  const [, port] = await api.says(/Port (\d+)/);
  const project = example("shop", { AIRFLOW_CONN_SHOP_API: `http://127.0.0.1:${port}` });
  await project.ok("run orders -s 2026-03-08 -e 2026-03-09");
  expect(query(project, "shop.db", "SELECT * FROM customers ORDER BY 1")).toEqual([
    ["O'Brien & Sons", "2026-03-09"],
    ["Okafor Ltd", "2026-03-09"],
  ]);
  await project.ok("start --until-idle");
  const reports = await project.json("dags list-runs report");
  await project.ok("tasks clear report --yes --wait");
  await api.signal("SIGTERM");
  expect(reports.length).toBeGreaterThan(0);
  expect(api.stdout.match(/POST \/reports .*/g)).toEqual(reports.map(() => 'POST /reports {"cents":9000}'));
});

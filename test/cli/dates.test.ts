import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";
import { ordersDag, PRELUDE } from "./dags.ts";

test("a bare date is a whole day in the DAG's zone, and so is ds", async () => {
  const project = createProject({
    "dags/d.ts": `${PRELUDE} export const d = dag("d", { schedule: "0 1,23 * * *", timezone: "Asia/Tokyo" });
      d.task("t", ({ ds, logicalDate }) => ran(ds + " " + logicalDate.toISOString()));`,
  });
  await project.ok("run d -s 2020-03-09 -e 2020-03-09");
  expect(project.read("ran.txt").trim().split("\n").sort()).toEqual([
    "2020-03-09 2020-03-08T16:00:00.000Z",
    "2020-03-09 2020-03-09T14:00:00.000Z",
  ]);
});

test("a run for a date is that interval's own, and with a conf it is a side run", async () => {
  const project = createProject({ "dags/orders.ts": ordersDag("catchup: true") });
  await project.ok("run orders --date 2020-03-02");
  await project.ok('run orders --date 2020-03-03 --conf {"dry":true}');
  await project.ok("start --until-idle");
  const runs = await project.json("dags list-runs orders -s 2020-03-02 -e 2020-03-03");
  expect(runs.map((run) => `${run.data_interval_start.slice(0, 10)} ${run.run_id.split("_")[0]}`).sort()).toEqual([
    "2020-03-02 manual",
    "2020-03-03 manual",
    "2020-03-03 scheduled",
  ]);
});

test.each([
  [undefined, false],
  ["true", true],
])("a new DAG starts unpaused, unless the setting (%s) says otherwise", async (setting, paused) => {
  const project = createProject({ "dags/orders.ts": ordersDag() }, { MILLRACE_DAGS_ARE_PAUSED_AT_CREATION: setting });
  expect(await project.json("dags list")).toMatchObject([{ is_paused: paused }]);
});

test("a date that the schedule would not run now is pointed out", async () => {
  const project = createProject({
    "dags/d.ts": `${PRELUDE} export const d = dag("d", { schedule: "@daily", startDate: "2020-03-01" }); d.empty("t");`,
  });
  expect((await project.ok("run d --date 2019-03-01")).stderr).toContain("before the start date");
  expect((await project.ok("run d --date 2200-03-01")).stderr).toContain("is not over");
  expect((await project.ok("run d --date 2020-03-01")).stderr).not.toContain("That ");
});

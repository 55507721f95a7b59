import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";

const DAGS = `import { dag } from "millrace";
export const d = dag("d", { schedule: "@daily" });
const list = d.task("list", () => ({ names: ["a", "b c"] }));
d.shell("each", { over: list.pick("names") }, "echo {{ item }} {{ ti.try_number }} >> ../ran");
d.sql("load", { database: "../x.db" }, "load.sql");`;

test("tasks render shows fields without running the task, and each try keeps its own", async () => {
  const project = createProject(
    {
      "dags/d.ts": DAGS,
      "dags/load.sql": "\uFEFFSELECT {{ ds }},\r\n{{ params.get('n', 1) }}, {{ var.value.api_key }};\r\n",
    },
    { AIRFLOW_VAR_API_KEY: "it's secret" },
  );
  expect((await project.ok('tasks render d load 2026-03-09 --conf {"n":2}')).stdout).toBe(
    "# database\n../x.db\n# sql\nSELECT '2026-03-09',\n2, '***';\n",
  );
  expect(
    await project.run("tasks render d load 2026-03-09", { env: { AIRFLOW_VAR_API_KEY: undefined } }),
  ).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Cannot render sql: there is no variable "api_key"'),
  });

  await project.ok("run d --date 2026-03-09");
  await project.ok("tasks clear d -t each --yes --wait");
  const ran = project.read("ran");
  const render = "tasks render d each 2026-03-09 --map-index 1";
  expect(await project.json(render)).toEqual([{ field: "script", rendered: "echo 'b c' 2 >> ../ran" }]);
  expect(await project.json(`${render} --try 1`)).toEqual([{ field: "script", rendered: "echo 'b c' 1 >> ../ran" }]);
  expect(project.read("ran")).toBe(ran);
});

import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";

const ORDERS = `import { existsSync } from "node:fs";
import { dag } from "millrace";
export const orders = dag("orders");
const load = orders.task("load", () => {
  if (existsSync("broken")) throw new Error("disk full");
});
orders.task("report", { after: load }, () => {});
`;

test("the command and the API give one answer, and its last line turns the run green", async () => {
  const project = createProject({ "dags/orders.ts": ORDERS, broken: "" });
  await project.run("run orders -r one");
  const { stdout } = await project.ok("why orders report -r one");
  expect(stdout).toBe(`report is upstream_failed: it needs all_success, and load failed
  load failed: Error: disk full, at orders.ts:5
To read its log:
  millrace tasks logs orders load one
To run what failed again, on the newest code:
  millrace tasks clear orders --run-id one --only-failed --yes --wait
`);

  await project.ok("users create --username reader --role Viewer --tokens-only");
  const token = (await project.ok("tokens create -u reader")).stdout.trim();
  const server = project.spawn("start --no-scheduler");
  const [url] = await server.says(/http:\/\/127\.0\.0\.1:\d+/);
  const get = async (path: string) =>
    (await fetch(`${url}/${path}`, { headers: { authorization: `Bearer ${token}` } })).json();
  expect(await get("ui/dags/orders/runs/one/why?task_id=report")).toEqual(
    await project.json("why orders report -r one"),
  );
  expect(await get("ui/dags/orders/why?date=2020-01-01")).toMatchObject({ lines: [{ root: "schedule" }] });
  await project.ok("tasks clear orders --run-id one -t report --yes");
  expect(await get("api/v2/dags/orders/dagRuns/one/taskInstances/report/dependencies")).toMatchObject({
    dependencies: [{ name: "waiting" }, { name: "no_scheduler", reason: "no scheduler is running" }],
  });

  rmSync(project.path("broken"));
  await project.ok(/millrace (tasks clear .*)/.exec(stdout)![1]!);
  expect((await project.ok("why orders")).stdout).toBe("run one succeeded\n");
});

test("an import error is the answer, for a new DAG and for one that loaded before", async () => {
  const project = createProject({ "dags/orders.ts": ORDERS.replace("after", "afetr") });
  expect((await project.ok("why orders")).stdout).toMatch(
    /^orders has no runs: it does not load\n {2}orders.ts:7.*"after"/,
  );
  project.write("dags/orders.ts", ORDERS);
  expect(await project.run("why ordres")).toMatchObject({ code: 2, stderr: expect.stringContaining('"orders"') });
  project.write("dags/orders.ts", `${ORDERS}}`);
  expect((await project.ok("why orders")).stdout).toMatch(/runs the last version that did\n {2}orders.ts:8/);
});

test("a check that found bad data is given a clear that makes the data again", async () => {
  const project = createProject({
    broken: "",
    "dags/d.ts": `import { existsSync } from "node:fs";
      import { dag } from "millrace";
      export const d = dag("d");
      const rows = d.task("fetch", () => (existsSync("broken") ? 0 : 5));
      d.check("full", { inputs: { rows } }, ({ inputs }) => ({ has_rows: inputs.rows > 0 }));`,
  });
  const wider =
    "If full found bad data, make that again first:\n  millrace tasks clear d --run-id one -t '^fetch$' --downstream --wait";
  expect((await project.run("run d -r one")).stderr).toContain(wider);
  expect((await project.ok("why d")).stdout).toContain(wider);
  rmSync(project.path("broken"));
  await project.ok("tasks clear d --run-id one -t ^fetch$ --downstream --wait --yes");
});

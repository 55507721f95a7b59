import { readdirSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";

const LEAKY = `import { dag } from "millrace";
export const d = dag("d", { onFailureCallback: async (ctx) => { throw new Error(await ctx.variable("api_token")); } });
d.task("t", async (ctx) => {
  const { password } = await ctx.connection("db");
  console.log(await ctx.variable("region"), await ctx.variable("api_token"), encodeURIComponent(password));
  console.log((await ctx.connection("fromenv")).password, process.env.MILLRACE_SECRET_KEY);
  throw new Error("refused " + password);
});`;

test("secrets reach tasks, and show in no log, error, list or stored file", async () => {
  const key = "a-key-of-more-than-thirty-two-characters";
  const env = { MILLRACE_SECRET_KEY: key, AIRFLOW_CONN_FROMENV: "http://me:hunter-env@host" };
  const project = createProject({ "dags/d.ts": LEAKY }, env);
  await project.ok("variables set region eu-west");
  await project.ok("variables set api_token --stdin", { input: "hunter-token\n" });
  await project.ok("connections add db --conn-uri postgres://etl:hunter%2Fpass@host/sales?api_key=hunter-extra");
  const { stderr } = await project.run("run d -r one");
  expect(stderr).toContain("refused ***");
  const lines = [
    "tasks logs d t one",
    "tasks tries d t one -o json",
    "connections list -o json",
    "callbacks list",
    "audit",
  ];
  const shown = await Promise.all(lines.map(async (line) => (await project.ok(line)).stdout));
  expect(shown[0]).toContain("eu-west *** ***\n*** undefined\n");
  const stored = readdirSync(project.path(".millrace"), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => readFileSync(project.path(`.millrace/${name}`), "latin1"));
  for (const text of [stderr, ...shown, ...stored]) expect(text.includes("hunter") || text.includes(key)).toBe(false);
  expect((await project.ok("variables get api_token")).stdout).toBe("hunter-token\n");
});

test("Airflow's exports are imported, also with a BOM and CRLF, and exported again for their owner alone", async () => {
  const variables = { plain: "text", nested: { a: [1] }, described: { value: "x", description: "why" } };
  const pools = { warehouse: { slots: 4, description: "Connections", include_deferred: false } };
  const saved = (value: unknown) => `\ufeff${JSON.stringify(value, null, 2).replaceAll("\n", "\r\n")}`;
  const project = createProject({
    "variables.json": saved(variables),
    "pools.json": saved(pools),
    "connections.env": "\ufeff# ours\r\ndb=postgres://etl:p%23ss@host:5432/sales\r\n",
  });
  await Promise.all(
    ["variables import variables.json", "pools import pools.json", "connections import connections.env"].map((line) =>
      project.ok(line),
    ),
  );
  expect(JSON.parse((await project.ok("variables export -")).stdout)).toEqual(variables);
  expect(await project.json("pools get warehouse")).toMatchObject([{ slots: 4, description: "Connections" }]);
  await project.ok("connections export out.yaml");
  expect(statSync(project.path("out.yaml")).mode & 0o777).toBe(0o600);
  expect((await project.ok("connections import out.yaml")).stderr).toContain("--overwrite");
  await project.ok("connections import out.yaml --home other");
  expect(await project.json("connections get db --show-secrets --home other")).toMatchObject([
    { password: "p#ss", port: 5432 },
  ]);
});

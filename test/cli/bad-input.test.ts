import { existsSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createProject, Project } from "../support/project.ts";
import { ordersDag } from "./dags.ts";

const HEAD = 'import { chain, dag } from "millrace";\n';

/** Each file, and what is said about which of its lines. */
const BROKEN: Record<string, [source: string, line: number | null, message: RegExp]> = {
  cycle: ['export const d = dag("cycle");\nconst a = d.empty("a");\nchain(a, d.empty("b"), a);', 3, /cycle.*a.*b/],
  twice: ['export const d = dag("twice");\nd.empty("a");\nd.empty("a");', 4, /"a"/],
  option: ['export const d = dag("option");\nd.empty("a", { retires: 2 });', 3, /Did you mean "retries"/],
  duration: ['export const d = dag("duration");\nd.empty("a", { retryDelay: "5 mnutes" });', 3, /retryDelay.*5 mnutes/],
  throws: ['throw new Error("no config");', 2, /no config/],
  exits: ["process.exit(3);", 2, /exit/],
};

let project: Project;

beforeAll(() => {
  const files = Object.entries(BROKEN).map(([name, [source]]) => [`dags/${name}.ts`, HEAD + source]);
  project = new Project({
    ...Object.fromEntries(files),
    "dags/orders.ts": ordersDag(),
    "dags/typed.ts": `${HEAD}import { z } from "zod";
      export const d = dag("typed", { params: z.object({ count: z.number() }) }); d.empty("a");`,
  });
  return project.ok("dags list");
});
afterAll(() => project.remove());

test("each broken file gets its place and cause, and the other DAGs keep working", async () => {
  const { code, stdout } = await project.run("dags list-import-errors -o json");
  expect(code).toBe(1);
  const rows = JSON.parse(stdout);
  expect(rows).toHaveLength(Object.keys(BROKEN).length);
  for (const [name, [, line, message]] of Object.entries(BROKEN)) {
    expect(rows).toContainEqual(
      expect.objectContaining({ filepath: `dags/${name}.ts`, line, error: expect.stringMatching(message) }),
    );
  }
  await project.ok("run orders --date 2020-03-01");
});

test("a file that hangs is given up on, and the message names the setting", async () => {
  const hanging = createProject({ "dags/hangs.ts": "while (true) {}" }, { MILLRACE_LOAD_TIMEOUT: "200ms" });
  expect((await hanging.run("dags list-import-errors")).stdout).toMatch(/dags\/hangs\.ts.*MILLRACE_LOAD_TIMEOUT/);
});

test("a file that breaks keeps its last good version, and `run` says so", async () => {
  const edited = createProject({ "dags/orders.ts": ordersDag() });
  await edited.ok("dags list");
  edited.write("dags/orders.ts", "export const = ;");
  expect((await edited.ok("run orders --date 2020-03-01")).stderr).toMatch(/orders\.ts:1.*last version/s);
});

test.each<[string | string[], RegExp]>([
  ["rnu", /Did you mean run\?/],
  ["tasks clear orders --downstraem", /Did you mean --downstream\?/],
  ["tasks logs orders", /missing required argument.*Example/s],
  ["dags list-runs order", /Did you mean "orders"\?/],
  ["dags trigger option", /did not load.*option\.ts:3/s],
  ["dags trigger orders -l 03/09/2020", /2020-03-09/],
  ["dags trigger orders -c {region:1}", /--conf: .*not valid JSON/],
  ['dags trigger typed -c {"count":"many"}', /count/],
  ["run orders -s 2020-03-03", /both -s and -e/],
  ["tasks clear orders -s 2020-03-03 -e 2020-03-01 -y", /after the end/],
  ["tasks clear orders -t ( -y", /regular expression/],
  ["tasks clear orders -t ^laod$ -y", /Did you mean "load"\?/],
  ["tasks clear orders -t load -t report -y", /given twice/],
  [["tasks", "clear", "orders", "-t", "", "-y"], /--task-regex: it is empty/],
  ["tasks mark orders success -t load -y", /in which runs/],
  ["pools import missing.json", /missing\.json cannot be read/],
])("`%s` exits with 2 and a way out, and no stack", async (line, message) => {
  const { code, stdout, stderr } = await project.run(line);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test("a command typed outside a project leaves nothing behind", async () => {
  const empty = createProject();
  expect(await empty.run("dags list")).toMatchObject({ code: 2, stderr: expect.stringContaining("millrace init") });
  expect(existsSync(empty.path(".millrace"))).toBe(false);
});

test.each(["check", "run orders", "dags test orders", "variables set a b"])(
  "%s in a project's subfolder names the project, and starts no second home",
  async (line) => {
    const inner = createProject({ "dags/orders.ts": ordersDag(), "package.json": "{}" });
    inner.launcher = ["env", "--chdir=dags"];
    expect(await inner.run(line)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`project at ${inner.dir}.`),
    });
    expect(existsSync(inner.path("dags/.millrace"))).toBe(false);
  },
);

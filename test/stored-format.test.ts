import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { SCHEMA_VERSION } from "../src/store/schema.ts";
import { createProject, eventually, ROOT } from "./support/project.ts";

const FOLDER = join(ROOT, "test/fixtures/stored");
const CURRENT = `schema-${SCHEMA_VERSION}.db.gz`;
const KEY = { MILLRACE_SECRET_KEY: "the key of the stored fixtures is no secret" };

const DAG = `
  import { existsSync, writeFileSync } from "node:fs";
  import { dag } from "millrace";
  export const stored = dag("stored");
  const extract = stored.task("extract", () => ({ at: new Date(86_400_000), rows: new Map([["a", 5n]]) }));
  const load = stored.task("load", { inputs: { extract } }, async ({ inputs, variable, connection }) => {
    if (existsSync("hold")) await new Promise(() => setInterval(() => writeFileSync("holding", "yes"), 10));
    const { at, rows } = inputs.extract;
    console.log("got", at.toISOString(), rows.get("a") + 1n, (await variable("token")).length, (await connection("db")).port);
  });
  stored.empty("done", { after: [load] });`;

// A new schema version needs a fixture of its own: RECORD_STORED_FORMAT=1 npx vitest run test/stored-format.test.ts
test.runIf(process.env.RECORD_STORED_FORMAT)(
  "record the database of a scheduler killed halfway through a run",
  async () => {
    const project = createProject({ "dags/stored.ts": DAG, hold: "" }, KEY);
    await project.ok("variables set token swordfish");
    await project.ok("connections add db --conn-uri postgres://ann:hunter2@db.example.com:6543/shop");
    await project.ok("dags trigger stored --run-id half");
    const scheduler = project.spawn("start --no-server");
    await eventually(() => project.read("holding"));
    await scheduler.signal("SIGKILL");
    const db = new Sqlite(project.path(".millrace/millrace.db"));
    // These name the machine that made the recording.
    db.exec("delete from last_leader; delete from files; pragma journal_mode = delete; vacuum");
    writeFileSync(join(FOLDER, CURRENT), gzipSync(db.serialize()));
    db.close();
  },
);

test("this release's schema has a fixture", () => {
  expect(readdirSync(FOLDER)).toContain(CURRENT);
});

test.each(readdirSync(FOLDER))(
  "%s opens, and its run finishes from the stored code, output and secrets",
  async (name) => {
    const project = createProject({ ".millrace/millrace.db": gunzipSync(readFileSync(join(FOLDER, name))) }, KEY);
    project.write("dags/stored.ts", DAG.replace('"got"', '"newer code"'));
    await project.ok("start --until-idle");
    expect(await project.json("tasks states-for-dag-run stored half")).toMatchObject([
      { task_id: "extract", state: "success", try_number: 1 },
      { task_id: "load", state: "success", try_number: 2 },
      { task_id: "done", state: "success" },
    ]);
    expect((await project.ok("tasks logs stored load half")).stdout).toContain(
      "got 1970-01-02T00:00:00.000Z 6n 9 6543",
    );
  },
);

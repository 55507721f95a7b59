import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseConnection } from "../../src/operations/connection-formats.ts";
import { dag, type SqlOptions } from "../../src/sdk/index.ts";
import { describeDags, hostWith } from "../support/in-process.ts";
import { hasPostgres, type Postgres, queryOnce, startPostgres } from "../support/postgres.ts";
import { eventually } from "../support/project.ts";
import { AWKWARD, awkwardText, runTask } from "../support/templates.ts";

const folder = mkdtempSync(join(tmpdir(), "millrace-sql-"));
const urls = { sqlite: `sqlite:///${folder}/a/b.db`, postgres: "" };
let server: Postgres | undefined;

beforeAll(async () => {
  server = hasPostgres ? await startPostgres() : undefined;
  urls.postgres = (await server?.freshDatabase()) ?? "";
});
afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

type Dialect = keyof typeof urls;
const hostFor = (dialect: Dialect, limits = {}) =>
  hostWith({ connection: async (id) => parseConnection(id, urls[dialect]) }, limits);

/** `@` in the text is the template of the value. */
function run(dialect: Dialect, text: string, x: any = AWKWARD, options: SqlOptions = {}, host = hostFor(dialect)) {
  const d = dag("d");
  d.sql("t", { connection: "db", ...options }, text.replaceAll("@", "{{ params.x }}"));
  return runTask(d, { conf: { x } }, host);
}

describe.each<Dialect>(hasPostgres ? ["sqlite", "postgres"] : ["sqlite"])("%s", (dialect) => {
  const sql = (text: string, x?: any, options?: SqlOptions) => run(dialect, text, x, options);
  const TABLE = "CREATE TEMP TABLE t (id integer, name text); INSERT INTO t VALUES (1, 'b'), (2, 'a;'), (3, 'c');";

  test("a value arrives as its text, in all three forms", () => {
    const form = fc.constantFrom("@", "'@'", '"@"');
    const noise = fc.constantFrom("", "-- it's @\n", '/* "@; */', "/**/");
    const script = fc.tuple(form, form, form, form, noise).map(
      ([a, b, c, d, gap]) => `${TABLE} ${gap} INSERT INTO t (id, name) VALUES (4, ${gap} ${a}), (5, '');
        UPDATE t SET name = ${b} WHERE id = 5; ${gap}
        SELECT name, ${c} AS v, 'it''s @;' AS w FROM t WHERE id > 3 AND name = ${d} ${gap};${gap}`,
    );
    return fc.assert(
      fc.asyncProperty(script, awkwardText, async (text, x) => {
        const row = { name: x, v: x, w: `it's ${x};` };
        expect(await sql(text, x)).toMatchObject({ error: undefined, output: [row, row] });
      }),
      { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? (dialect === "sqlite" ? 200 : 30)) },
    );
  });

  test.each([
    ["SELECT id FROM @ WHERE id = 1", "t", [1]],
    ['SELECT @.id FROM "@" WHERE id = 1', "t", [1]],
    ["SELECT id FROM t ORDER BY @", "name", [2, 1, 3]],
    ["SELECT id FROM t ORDER BY id @", "desc", [3, 2, 1]],
    ['SELECT {{ params.x | identifier }} FROM t WHERE "@" = 2', "id", [2]],
    ["UPDATE t SET @ = 7; INSERT INTO t (name, @) VALUES ('', 8); SELECT max(id) - min(id) AS id FROM t", "id", [1]],
    ["CREATE TEMP TABLE t_{{ ds_nodash }} AS SELECT id FROM t WHERE name <> @; SELECT * FROM t_20260309", "c", [1, 2]],
    ["CREATE TEMP VIEW v AS SELECT id FROM t WHERE name = '@'; SELECT * FROM v", "c", [3]],
    ["SELECT 5-@ AS id FROM t LIMIT {{ 1 }}", -2, [7]],
    ["SELECT id FROM t WHERE name IN @ AND name IN (@)", ["a;", "c"], [2, 3]],
    ["SELECT id FROM t WHERE id IN ({{ params.x | join(', ') }})", [1, 3], [1, 3]],
    [`SELECT id FROM t WHERE name IN ('{{ params.x | join("','") }}')`, ["b", "c','a;"], [1]],
    ["SELECT id FROM t WHERE id NOT IN (@) AND NOT id IN @", [], [1, 2, 3]],
    ["SELECT id FROM t WHERE name LIKE '%@' OR @ IS NULL", ";", [2]],
    ["SELECT id FROM t WHERE name IS NOT DISTINCT FROM @", "a;", [2]],
    ["SELECT id FROM (SELECT {{ params.x | identifier }} FROM t) s WHERE name = 'c'", ["name", "id"], [3]],
    ['SELECT sum("@") AS id FROM t', "id", [6]],
    ["SELECT\u00a0id FROM t WHERE name =\u00a0@", "c", [3]],
    ["SELECT @ AS id", null, [null]],
    ["SELECT 9007199254740993 AS id", "", [9007199254740993n]],
  ])("%s", async (text, x, ids) => {
    expect(await sql(TABLE + text, x)).toMatchObject({ error: undefined, output: ids.map((id) => ({ id })) });
  });

  test.each([
    ["SELECT * FROM @", AWKWARD, "not a plain one"],
    ['SELECT * FROM "@"', 't" --', "not a plain one"],
    ["DROP TABLE t_@", "1; DROP TABLE u", "not a plain one"],
    ["SELECT * FROM t ORDER BY id, @", "(SELECT 1)", "not a plain one"],
    ["CREATE VIEW v AS SELECT '@'", AWKWARD, "takes no parameters"],
    ["DELETE FROM t WHERE @ <> 'a'", "name", "could be a column or a text"],
    ["SELECT id, @ FROM t", "name", "could be a column or a text"],
    ["SELECT sum(@) AS n FROM t", "id", "could be a column or a text"],
    ["SELECT 1; COMMIT; SELECT 2", "", "one transaction"],
  ])("%s is refused", async (text, x, message) => {
    expect(await sql(text, x)).toMatchObject({ error: expect.stringContaining(message), log: "" });
  });

  test("all statements commit together or not at all", async () => {
    await sql("BEGIN; CREATE TABLE kept (n integer NOT NULL); INSERT INTO kept VALUES (1); COMMIT;");
    expect((await sql("DELETE FROM kept; INSERT INTO kept VALUES (NULL)")).error).toMatch(
      /^Statement 2 of 2 \(INSERT\) failed/,
    );
    const tooMuch = await run(
      dialect,
      "DELETE FROM kept; SELECT @ AS x",
      AWKWARD,
      {},
      hostFor(dialect, { maxOutputBytes: 9 }),
    );
    expect(tooMuch.error).toContain("over the limit");
    expect((await sql("VACUUM; SELECT * FROM kept", "", { autocommit: true })).output).toEqual([{ n: 1 }]);
  });

  test("the rendered field has each parameter in its place", async () => {
    expect((await sql("SELECT @, '{{ ds }}'")).rendered).toEqual({
      sql: "SELECT 'O''Brien & Sons; $(x)', '2026-03-09'",
    });
  });
});

test("an SQLite trigger stays one statement", async () => {
  const text = `CREATE TEMP TABLE t (n); CREATE TEMP TRIGGER g AFTER INSERT ON t BEGIN
    UPDATE t SET n = CASE WHEN n THEN 2 END; UPDATE t SET n = n + 1; END; INSERT INTO t VALUES (1); SELECT n FROM t`;
  expect((await run("sqlite", text)).output).toEqual([{ n: 3 }]);
});

test("it needs one database, and its file", () => {
  const d = dag("d");
  d.sql("a", "SELECT 1");
  d.sql("b", { database: "x.db" }, "missing.sql");
  expect(describeDags(d).problems.map(({ message }) => message)).toEqual([
    expect.stringContaining("needs one database"),
    expect.stringMatching(/no file .*missing.sql/),
  ]);
});

describe.runIf(hasPostgres)("PostgreSQL's own syntax", () => {
  test.each([
    ["SELECT DATE '{{ ds }}' - INTERVAL '@ days' - INTERVAL '@' DAY AS v", 2, "2026-03-05 00:00:00"],
    ["SELECT '{{ ds }}'::date AS v", "", "2026-03-09"],
    ["SELECT TIMESTAMP WITH TIME ZONE '{{ ts }}' AS v", "", new Date("2026-03-09Z")],
    ["SELECT extract(year FROM {{ ds }}::date)::int AS v", "", 2026],
    ["SELECT jsonb_build_object('a', @, 'b', '@') AS v", AWKWARD, { a: AWKWARD, b: AWKWARD }],
    ["SELECT @::jsonb AS v", { a: [AWKWARD] }, { a: [AWKWARD] }],
    ["SELECT E'\\'@\\n' || $q$;'@$q$ AS v /* /* ' */ @ */", AWKWARD, `'${AWKWARD}\n;'${AWKWARD}`],
    [`SELECT 'a"\\' = ANY(@) AS v`, ["b", 'a"\\'], true],
    ["CREATE TEMP TABLE a AS SELECT ARRAY[''] v; UPDATE a SET v = ARRAY['a', @] RETURNING v", "v", ["a", "v"]],
    ["DO $$ BEGIN PERFORM '{{ ds }}'::date; END $$; SELECT 1 AS v", "", 1],
  ])("%s", async (text, x, v) => {
    expect(await run("postgres", text, x)).toMatchObject({ error: undefined, output: [{ v }] });
  });

  test("a function's body takes only plain values", async () => {
    expect((await run("postgres", "DO $$ BEGIN PERFORM @; END $$", "1 OR true")).error).toContain(
      "takes no parameters",
    );
  });

  test("sslmode=require does not fall back to plain text", async () => {
    const host = hostWith({ connection: async (id) => parseConnection(id, `${urls.postgres}?sslmode=require`) });
    expect((await run("postgres", "SELECT 1", "", {}, host)).error).toContain("does not support SSL");
  });

  test("a stop cancels the query on the server", async () => {
    const host = hostFor("postgres");
    const running = run("postgres", "SELECT pg_sleep(600)", "", {}, host);
    const sleeping = () => queryOnce(urls.postgres, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
    await eventually(async () => (await sleeping()).length);
    host.controller.abort();
    expect((await running).error).toContain("canceling statement");
    expect(await sleeping()).toEqual([]);
  });
});

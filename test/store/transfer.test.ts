import { readdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/store/open-store.ts";
import { backUp } from "../../src/store/upkeep/backup.ts";
import { copyToPostgres } from "../../src/store/upkeep/copy-to-postgres.ts";
import { hasPostgres, type Postgres, queryOnce, startPostgres } from "../support/postgres.ts";
import * as sample from "./samples.ts";
import { AWKWARD, commit, instance, LEADER, leading, opened, run, scratchFolder } from "./samples.ts";
import { buildStoreProcess, storeProcess } from "./store-process.ts";

const secretKey = "k".repeat(32);
const auditLine = { at: 1, actor: "ops", event: "clear", dagId: null, runId: null, taskId: null, detail: null };

async function usedHome(outputBytes = 0): Promise<string> {
  const home = scratchFolder();
  const store = await openStore({ home, secretKey });
  await store.catalog.save(sample.loaded("etl"));
  const instances = Array.from({ length: 700 }, (_, n) => instance(1, n % 2 ? "a" : "B", { mapIndex: n }));
  await commit(store, {
    runs: [run(1, { conf: { text: AWKWARD }, startDate: 0.1 }), run(2, { state: "running", backfillId: 1 }), run(9)],
    instances,
    tries: instances.slice(0, 3),
    outputs: instances.slice(0, 4).map((key) => ({ ...key, value: JSON.stringify(AWKWARD + "x".repeat(outputBytes)) })),
    callbacks: [sample.callback(1, 1)],
    backfills: [sample.backfill(1)],
    audit: [{ ...auditLine, at: 0 }, auditLine],
  });
  await commit(store, { removedRuns: [9] });
  await store.upkeep.removeHistory({ before: 1, assetEventsUpTo: 0, keptBackfills: [] });
  await store.commands.enqueue({ id: "1", actor: "ops", command: { type: "reload" } }, 1);
  await store.once.put(instances[0], AWKWARD, "1");
  await store.variables.put([{ key: "a", value: AWKWARD, description: null }]);
  await sample.log(store, 1, "a\0line");
  await store.close();
  return home;
}

/** Every row of every table, as stored. */
function contents(home: string): Record<string, string[]> {
  const tables: Record<string, string[]> = {};
  for (const file of ["millrace.db", "logs.db"]) {
    const db = new Sqlite(join(home, file));
    for (const name of db.prepare("select name from sqlite_schema where type = 'table'").pluck().all() as string[]) {
      tables[name] = db
        .prepare(`select * from ${name}`)
        .all()
        .map((row) => JSON.stringify(row))
        .sort();
    }
    db.close();
  }
  return tables;
}

test("a backup holds every row, and replaces nothing", async () => {
  const [home, backups] = [await usedHome(), scratchFolder()];
  await backUp({ home }, join(backups, "first"));
  expect(contents(join(backups, "first"))).toEqual(contents(home));
  await expect(backUp({ home }, join(backups, "first"))).rejects.toThrow("exists already");
  await expect(backUp({ home: backups }, join(backups, "second"))).rejects.toThrow("There is no database");
  expect(readdirSync(backups)).toEqual(["first"]);
});

test("a backup beside a writer holds whole commits", async () => {
  onTestFinished(buildStoreProcess());
  const [home, backup] = [scratchFolder(), scratchFolder()];
  const writer = storeProcess({ home });
  const write = (key: number) => writer.commit({ runs: [run(key)], instances: [instance(key, "a")] });
  await write(1);
  for (let key = 2; key < 10; key++) void write(key);
  await backUp({ home }, backup);
  const { runs, instances } = contents(backup);
  expect(runs.length).toBeGreaterThan(0);
  expect(instances).toHaveLength(runs.length);
});

describe.skipIf(!hasPostgres)("PostgreSQL", () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  test("a copy there and a backup back change no row, and numbering goes on", async () => {
    const [home, backup, databaseUrl] = [await usedHome(3_000_000), scratchFolder(), await postgres.freshDatabase()];
    await copyToPostgres(home, databaseUrl);
    await backUp({ home: scratchFolder(), databaseUrl }, backup);
    expect(contents(backup)).toEqual(contents(home));
    const store = await leading({ databaseUrl, secretKey });
    await store.audit.add(auditLine);
    await store.commands.enqueue({ id: "2", actor: "ops", command: { type: "reload" } }, 1);
    expect((await store.audit.list({})).map(({ id }) => id)).toEqual([3, 2]);
    expect((await store.commands.pending(9)).map(({ id }) => id)).toEqual(["1", "2"]);
    expect((await store.lastIds()).run).toBe(9);
    expect((await store.variables.get("a"))?.value).toBe(AWKWARD);
    expect(await sample.logText(store, 1)).toBe("a\0line");
  });

  test("a copy is refused beside a scheduler or into a used database, and one that fails leaves nothing", async () => {
    const [home, databaseUrl] = [await usedHome(), await postgres.freshDatabase()];
    const target = await opened({ databaseUrl });
    for (const store of [await opened({ home }), target]) {
      const lock = await store.tryLead(LEADER);
      await expect(copyToPostgres(home, databaseUrl)).rejects.toThrow(/A scheduler.*Stop it/);
      await lock!.release();
    }
    await queryOnce(databaseUrl, "alter table log_chunks add constraint refuse check (false)");
    await expect(copyToPostgres(home, databaseUrl)).rejects.toThrow("refuse");
    expect(await target.runs.count({})).toBe(0);
    await target.audit.add(auditLine);
    await expect(copyToPostgres(home, databaseUrl)).rejects.toThrow("in use already (it holds audit)");
  });
});

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openStore } from "../../src/store/open-store.ts";
import { backUp } from "../../src/store/upkeep/backup.ts";
import { copyToPostgres } from "../../src/store/upkeep/copy-to-postgres.ts";
import { LEADER } from "../../test/store/records.ts";
import { startPostgres } from "../../test/support/postgres.ts";
import { measureCommits } from "./commits.ts";
import { fill, measureReads, timed } from "./reads.ts";

const { values } = parseArgs({ options: { postgres: { type: "boolean" }, runs: { type: "string", default: "0" } } });
const runs = Number(values.runs);
const folder = mkdtempSync(join(tmpdir(), "millrace-bench-"));
const home = join(folder, "home");

async function say(what: string, work: () => Promise<unknown>): Promise<void> {
  console.log(`${what}: ${((await timed(work)) / 1000).toFixed(1)} s`);
}

async function measure(databaseUrl?: string): Promise<void> {
  const store = await openStore({ home, databaseUrl });
  await store.tryLead(LEADER);
  if (runs > 0) {
    console.table(await measureReads(store, runs));
    await say("housekeeping", () => store.upkeep.tidy({ now: Date.now() }));
  }
  console.table(await measureCommits(store));
  await store.close();
}

const postgres = values.postgres ? await startPostgres({ settings: { fsync: "on" } }) : undefined;
try {
  const store = await openStore({ home });
  await fill(store, runs);
  await store.close();
  const databaseUrl = await postgres?.freshDatabase();
  if (databaseUrl) await say("db copy", () => copyToPostgres(home, databaseUrl));
  await say("db backup", () => backUp({ home }, join(folder, "backup")));
  console.log("SQLite");
  await measure();
  if (databaseUrl) {
    console.log("PostgreSQL");
    await measure(databaseUrl);
  }
} finally {
  await postgres?.stop();
  rmSync(folder, { recursive: true });
}

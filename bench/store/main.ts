import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openStore } from "../../src/store/open-store.ts";
import { LEADER } from "../../test/store/records.ts";
import { startPostgres } from "../../test/support/postgres.ts";
import { measureCommits } from "./commits.ts";
import { fill, measureReads } from "./reads.ts";

const { values } = parseArgs({
  options: { postgres: { type: "boolean" }, runs: { type: "string" }, home: { type: "string" } },
});
const home = values.home ?? mkdtempSync(join(tmpdir(), "millrace-bench-"));
const postgres = values.postgres ? await startPostgres({ settings: { fsync: "on" } }) : undefined;
const store = await openStore({ home, databaseUrl: await postgres?.freshDatabase() });
try {
  await store.tryLead(LEADER);
  if (values.runs) {
    await fill(store, Number(values.runs));
    console.table(await measureReads(store, Number(values.runs)));
  }
  console.table(await measureCommits(store));
} finally {
  await store.close();
  await postgres?.stop();
  if (!values.home) rmSync(home, { recursive: true });
}

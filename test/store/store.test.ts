import { afterAll, describe, onTestFinished } from "vitest";
import { openMemoryStore, openStore } from "../../src/store/open-store.ts";
import { hasPostgres, type Postgres, queryOnce, startPostgres } from "../support/postgres.ts";
import { commitSuite } from "./commit-suite.ts";
import { readSuite } from "./read-suite.ts";
import { LEADER, scratchFolder } from "./samples.ts";
import { searchSuite } from "./search-suite.ts";
import { LOG_KEEP_BYTES, serviceSuite } from "./service-suite.ts";
import { upkeepSuite } from "./upkeep-suite.ts";

const limits = { logKeepBytes: LOG_KEEP_BYTES };

let postgres: Postgres | undefined;
let database: string;
let schemas = 0;
afterAll(() => postgres?.stop());

/** A schema for each test, which is several times as quick to make as a database. */
async function openOnPostgres() {
  postgres ??= await startPostgres();
  // A language's order is not byte order, which the store promises.
  database ??= await postgres.freshDatabase("template template0 locale_provider icu icu_locale 'en'");
  await queryOnce(database, `create schema test_${++schemas}`);
  const databaseUrl = `${database}?options=-csearch_path%3Dtest_${schemas}`;
  return openStore({ home: scratchFolder(), databaseUrl, limits });
}

describe.each([
  { name: "in memory", create: () => openMemoryStore({ limits }) },
  { name: "SQLite", create: () => openStore({ home: scratchFolder(), limits }) },
  ...(hasPostgres ? [{ name: "PostgreSQL", create: openOnPostgres }] : []),
])("$name", ({ create }) => {
  async function open() {
    const store = await create();
    onTestFinished(() => store.close());
    await store.tryLead(LEADER);
    return store;
  }
  commitSuite(open);
  readSuite(open);
  searchSuite(open);
  serviceSuite(open);
  upkeepSuite(open);
});

import { afterAll, describe, onTestFinished } from "vitest";
import { openMemoryStore, openStore } from "../../src/store/open-store.ts";
import { hasPostgres, type Postgres, startPostgres } from "../support/postgres.ts";
import { commitSuite } from "./commit-suite.ts";
import { readSuite } from "./read-suite.ts";
import { LEADER, scratchFolder } from "./samples.ts";
import { LOG_KEEP_BYTES, serviceSuite } from "./service-suite.ts";
import { upkeepSuite } from "./upkeep-suite.ts";

const limits = { logKeepBytes: LOG_KEEP_BYTES };

let postgres: Postgres | undefined;
afterAll(() => postgres?.stop());

async function openOnPostgres() {
  postgres ??= await startPostgres();
  // A language's order is not byte order, which the store promises.
  const databaseUrl = await postgres.freshDatabase("template template0 locale_provider icu icu_locale 'en'");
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
  serviceSuite(open);
  upkeepSuite(open);
});

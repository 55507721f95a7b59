import { describe, onTestFinished } from "vitest";
import { openMemoryStore, openStore } from "../../src/store/open-store.ts";
import { commitSuite } from "./commit-suite.ts";
import { readSuite } from "./read-suite.ts";
import { LEADER, scratchFolder } from "./samples.ts";
import { LOG_KEEP_BYTES, serviceSuite } from "./service-suite.ts";

const limits = { logKeepBytes: LOG_KEEP_BYTES };

describe.each([
  { name: "in memory", create: () => openMemoryStore({ limits }) },
  { name: "SQLite", create: () => openStore({ home: scratchFolder(), limits }) },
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
});

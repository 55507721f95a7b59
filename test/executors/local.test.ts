import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { hasPostgres, type Postgres, startPostgres } from "../support/postgres.ts";
import { executorSuite } from "./executor-suite.ts";
import { openSite } from "./site.ts";

describe.skipIf(!hasPostgres)("the local executor", () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());
  const open = () => openSite(postgres, "local");

  executorSuite(open);

  it("counts an earlier scheduler's try as lost", async () => {
    const { restart, outcomeOf } = await open();
    await restart(["earlier"]);
    expect((await outcomeOf("earlier")).kind).toBe("lost");
  });
});

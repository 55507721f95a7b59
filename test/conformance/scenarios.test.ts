import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openMemoryStore, openStore } from "../../src/store/open-store.ts";
import { hasPostgres, type Postgres, startPostgres } from "../support/postgres.ts";
import { Rig } from "../support/rig.ts";
import { playAll, recordedScenarios } from "../support/scenarios.ts";

const scenarios = recordedScenarios("scenarios.jsonl");

// One recording shows a fault that is among our differences: on its second date, Airflow settles the mapped `always`
// task d while the task that makes its list has yet to run. We wait for the list.
for (const step of scenarios.find(({ id }) => id === "random-187")!.steps)
  step.expect["2026-03-10"].tasks.d = ["none", 0];

describe.each(["SQLite", ...(hasPostgres ? ["PostgreSQL"] : [])])("Airflow's recorded scenarios on %s", (database) => {
  let postgres: Postgres | undefined;
  let rig: Rig;
  beforeAll(async () => {
    postgres = database === "PostgreSQL" ? await startPostgres() : undefined;
    const databaseUrl = await postgres?.freshDatabase();
    rig = new Rig(
      await (databaseUrl ? openStore({ home: "", databaseUrl, secretKey: "k".repeat(43) }) : openMemoryStore()),
    );
  });
  afterAll(async () => {
    await rig.kill();
    await rig.store.close();
    await postgres?.stop();
  });

  test.each(scenarios)("$id", async (scenario) => {
    expect(await playAll(rig, scenario)).toEqual(scenario.steps.map((step) => step.expect));
    expect(rig.troubles).toEqual([]);
  });
});

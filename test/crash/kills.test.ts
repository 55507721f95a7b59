import { appendFileSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { isoTime } from "../../src/model/runs.ts";
import { HAS_PROCESS_TABLE } from "../../src/model/system/process-table.ts";
import { openStore } from "../../src/store/open-store.ts";
import { Dice } from "../simulation/dice.ts";
import { hasPostgres, startPostgres } from "../support/postgres.ts";
import { createProject, eventually } from "../support/project.ts";
import { checkEvidence, type Evidence } from "./checks.ts";
import { loadDag } from "./load.ts";

/** For each database. A seed picks the commands and the moments, but cannot replay the system's own timing. */
const KILLS = Number(process.env.CRASH_KILLS ?? 4);
const KILLS_PER_SEED = Math.min(KILLS, 20);
const SEEDS = Array.from({ length: Math.ceil(KILLS / KILLS_PER_SEED) }, (_, nth) => nth + 1);

async function killUnderLoad(seed: number, databaseUrl?: string) {
  const dice = new Dice(seed);
  const env = { MILLRACE_DATABASE_URL: databaseUrl, MILLRACE_PARALLELISM: "4" };
  const project = createProject({ "dags/load.ts": loadDag(), "journal.txt": "" }, env);
  const store = await openStore({ home: project.path(".millrace"), databaseUrl });
  onTestFinished(() => store.close());
  const evidence: Evidence = { store, journal: [], finished: [], triggered: [], cleared: [] };
  const journalBytes = () => statSync(project.path("journal.txt")).size;
  const start = () => project.spawn("start --no-server");

  async function command(nth: number) {
    const recent = await store.runs.list({ dagId: "load", side: false }, { limit: 6, newestFirst: true });
    if (recent.length === 0 || dice.chance(0.25)) {
      await project.ok(`dags trigger load --run-id side${nth} --conf {"nth":${nth}}`);
      return evidence.triggered.push(`side${nth}`);
    }
    const { runId } = dice.pick(recent);
    const entry = { event: "clear", runId, taskId: "cleared", mapIndex: -1 };
    appendFileSync(project.path("journal.txt"), `${JSON.stringify(entry)}\n`);
    await project.ok(`tasks clear load -t cleared --run-id ${runId} --yes`);
    return evidence.cleared.push(runId);
  }

  let scheduler = start();
  for (let kill = 0; kill < KILLS_PER_SEED; kill++) {
    // One that stands by takes over far sooner than a new one can start.
    let standby = undefined as typeof scheduler | undefined;
    if (dice.chance(0.3)) {
      await scheduler.says(/The scheduler is running/);
      standby = start();
      await standby.says(/stands by/);
    }
    const duringRecovery = dice.chance(0.15);
    const target = journalBytes() + dice.below(15_000);
    const delayMs = dice.below(40);
    const sent = command(kill);
    sent.catch(() => {});
    await (duringRecovery ? scheduler.says(/Loaded/) : eventually(() => journalBytes() > target));
    await sleep(delayMs);
    const { code, stderr } = await scheduler.signal("SIGKILL");
    expect(code, stderr).toBeNull();
    const runKeys = (await store.runs.list({ dagId: "load" })).map(({ key }) => key);
    evidence.finished.push(...(await store.instances.list({ runKeys, states: ["success"] })));
    await sent;
    scheduler = standby ?? start();
  }

  await scheduler.says(/The scheduler is running/);
  expect((await scheduler.signal("SIGTERM")).code).toBe(0);
  const [last] = await store.runs.list({ dagId: "load", side: false }, { limit: 1, newestFirst: true });
  project.write("dags/load.ts", loadDag(isoTime(last.logicalDate)));
  await project.ok("start --until-idle");

  await expect.poll(() => project.processes(), { timeout: 30_000 }).toEqual([]);
  evidence.journal = project
    .read("journal.txt")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { runs, lostTries } = await checkEvidence(evidence);
  expect(lostTries, "the kills met running tries").toBeGreaterThan(0);
  if (SEEDS.length > 1) console.log(`${runs} runs, ${lostTries} tries cut short, ${evidence.cleared.length} clears`);
}

describe.runIf(HAS_PROCESS_TABLE)(`${KILLS_PER_SEED} kills lose nothing`, { timeout: KILLS_PER_SEED * 45_000 }, () => {
  test.each(SEEDS)("on SQLite, seed %i", (seed) => killUnderLoad(seed));

  test.skipIf(!hasPostgres).each(SEEDS)("on PostgreSQL, seed %i", async (seed) => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    await killUnderLoad(1000 + seed, await postgres.freshDatabase());
  });
});

import type { RunRecord } from "../../src/model/runs.ts";
import type { Store } from "../../src/model/store.ts";
import { DONE } from "./check-start.ts";
import { FIRST_INTERVAL, HOUR, INTERVALS } from "./draw-dag.ts";
import { demand, type Ledger, nameOf } from "./ledger.ts";

function saysWhyItWaits(ledger: Ledger, run: RunRecord): boolean {
  if (ledger.paused.get(run.dagId) && !run.forced) return run.reason !== null;
  const backfill = ledger.backfills.get(run.backfillId ?? 0);
  if (run.state === "queued") {
    const active = ledger
      .runsOf(run.dagId)
      .filter(
        ({ state, endDate, backfillId }) => state !== "queued" && endDate === null && backfillId === run.backfillId,
      );
    return backfill?.state === "paused" || active.length >= (backfill ?? ledger.specOf(run.key)).maxActiveRuns;
  }
  const open = ledger.instancesOf(run.key).filter(({ state }) => !DONE.includes(state));
  return open.some(({ reason }) => /pool|earlier run/.test(reason ?? ""));
}

async function checkStored(ledger: Ledger, store: Store): Promise<void> {
  const stored = await store.instances.list({ runKeys: (await store.runs.list({})).map(({ key }) => key) });
  const summary = (instance: (typeof stored)[number]) => `${nameOf(instance)} ${instance.state} ${instance.tryNumber}`;
  const written = [...ledger.instances.values()].flatMap((ofRun) => [...ofRun.values()]);
  demand(
    stored.map(summary).sort().join() === written.map(summary).sort().join(),
    "memory",
    () => "the store differs from what was committed",
  );
}

/** Once the faults have stopped and the engine has nothing more to do. */
export async function checkEnd(ledger: Ledger, store: Store, called: Set<number>, awaited: string[]): Promise<void> {
  await checkStored(ledger, store);
  for (const id of awaited) demand(await store.commands.reply(id), "commands", () => `${id} is lost`);
  for (const run of ledger.runs.values()) {
    demand(
      run.endDate !== null || saysWhyItWaits(ledger, run),
      "progress",
      () => `${run.runId} is ${run.state} for no stated reason`,
    );
    const open = ledger.instancesOf(run.key).filter(({ state }) => !DONE.includes(state));
    demand(run.endDate === null || open.length === 0, "progress", () => `${run.runId} ended with work left`);
  }
  for (const { id, state, target, runKey } of await store.callbacks.list({})) {
    const inOrder = state === "dropped" ? target.event === "deadline" : state !== "pending" && called.has(id);
    demand(inOrder || !ledger.runs.has(runKey), "callbacks", () => `callback ${id} is ${state}`);
  }

  const used = ledger.runsOf("c").map(({ assetEvents }) => assetEvents!);
  const seamless =
    used.every(([after], nth) => after === (used[nth - 1]?.[1] ?? 0)) &&
    (used.at(-1)?.[1] ?? 0) === ledger.lastAssetEvent;
  demand(seamless, "assets", () => `events up to ${ledger.lastAssetEvent} were used as ${JSON.stringify(used)}`);

  const runs = ledger.runsOf("d");
  for (const { id, state } of ledger.backfills.values()) {
    const waits = runs.some(({ backfillId, endDate }) => backfillId === id && endDate === null);
    demand(state !== "running" || waits, "progress", () => `backfill ${id} has stalled`);
  }
  if (ledger.paused.get("d") || runs.some(({ endDate }) => endDate === null)) return;
  for (let nth = 0; nth < INTERVALS; nth++) {
    const date = FIRST_INTERVAL + nth * HOUR;
    const hasRun = runs.some(({ side, logicalDate }) => !side && logicalDate === date);
    demand(hasRun || ledger.deletedDates.has(date), "intervals", () => `interval ${nth} has no run`);
  }
}

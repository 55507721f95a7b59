import type { DagRecord } from "../model/catalog.ts";
import { UserError } from "../model/errors.ts";
import type { HistoryCounts, HistoryRange } from "../model/upkeep.ts";
import { type CleanPlan, planClean, type WeighedRun } from "../rules/clean-plan.ts";
import { audit } from "./audit.ts";
import type { Context } from "./context.ts";
import { findDag } from "./dags.ts";

/** Runs and instances in one commit, which the engine's other work waits for. */
const ROWS_PER_COMMIT = 4000;

export interface CleanRequest {
  /** What ended before this may go. */
  before: number;
  /** Left out for all. */
  dagIds?: string[];
}

export interface Cleaning extends CleanRequest {
  plans: { dag: DagRecord; plan: CleanPlan }[];
  range: HistoryRange;
  others: HistoryCounts;
}

/** What `clean` would remove. Changes nothing. */
export async function previewClean(context: Context, { before, dagIds }: CleanRequest): Promise<Cleaning> {
  const { store } = context;
  for (const dagId of dagIds ?? []) await findDag(context, dagId);
  // Read before the runs: an event that a run takes meanwhile is then still ahead of its DAG's cursor.
  let assetEventsUpTo = dagIds ? 0 : (await store.lastIds()).assetEvent;
  const keptBackfills = new Set<number>();
  const plans: Cleaning["plans"] = [];
  // A run that ends between two reads is then recent in both.
  const ended = Math.min(before, context.clock.now());
  for (const dag of await store.catalog.dags()) {
    if (dagIds?.includes(dag.dagId) === false) continue;
    const plan = await planClean(store, dag, ended);
    plans.push({ dag, plan });
    if (dag.schedule.kind === "assets") assetEventsUpTo = Math.min(assetEventsUpTo, dag.assetCursor);
    for (const { assetCursor, backfillId } of plan.origins) {
      if (assetCursor !== null) assetEventsUpTo = Math.min(assetEventsUpTo, assetCursor);
      if (backfillId !== null) keptBackfills.add(backfillId);
    }
  }
  const range = { before, dagIds, assetEventsUpTo, keptBackfills: [...keptBackfills] };
  return { before, dagIds, plans, range, others: await store.upkeep.countHistory(range) };
}

function* batchesOf(runs: WeighedRun[]): Generator<number[]> {
  let keys: number[] = [];
  let rows = 0;
  for (const [index, { key, instances }] of runs.entries()) {
    keys.push(key);
    rows += 1 + instances;
    if (rows < ROWS_PER_COMMIT && index < runs.length - 1) continue;
    yield keys;
    keys = [];
    rows = 0;
  }
}

/** Carries a preview out. The engine removes the runs, so that this cannot race a clear. */
export async function clean(context: Context, { before, dagIds, plans, range }: Cleaning): Promise<void> {
  let runs = 0;
  try {
    for (const { dag, plan } of plans) {
      for (const runKeys of batchesOf(plan.doomed)) {
        if (!(await context.send({ type: "clean_runs", runKeys, before }))) {
          const fact = `A run of DAG "${dag.dagId}" was cleared or marked meanwhile`;
          throw new UserError(`${fact}, so the cleaning stopped there. Run it again for the rest.`, "conflict");
        }
        runs += runKeys.length;
      }
    }
    await context.store.upkeep.removeHistory(range);
  } finally {
    await audit(context, "db_clean", { before: new Date(before).toISOString(), dagIds: dagIds ?? null, runs });
  }
}

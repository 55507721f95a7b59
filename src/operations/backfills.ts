import { UserError } from "../model/errors.ts";
import type { BackfillRecord, BackfillRequest, ReprocessBehavior } from "../model/records.ts";
import type { RunRecord } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import { RUN_STATES } from "../model/states.ts";
import type { Tick } from "../model/timetable.ts";
import type { BackfillProgress } from "../model/views.ts";
import { backfillAction } from "../rules/backfill.ts";
import { acceptConf } from "./conf.ts";
import type { Context } from "./context.ts";
import { findRunnableDag } from "./dags.ts";
import { completeTicks, type DateInput, dateRange } from "./schedule.ts";

export interface BackfillInput {
  dagId: string;
  start: DateInput;
  end: DateInput;
  reprocess?: ReprocessBehavior;
  backwards?: boolean;
  /** The DAG's own when left out. */
  maxActiveRuns?: number;
  conf?: JsonObject | null;
}

export interface BackfillStep {
  tick: Tick;
  action: "create" | "clear" | "leave";
  /** The interval's run, if it has one. */
  existing: RunRecord | undefined;
}

async function prepare(context: Context, input: BackfillInput): Promise<{ request: BackfillRequest; ticks: Tick[] }> {
  const { dagId, reprocess = "none", backwards = false } = input;
  const { version, spec } = await findRunnableDag(context, dagId);
  const { maxActiveRuns = spec.maxActiveRuns } = input;
  if (!Number.isSafeInteger(maxActiveRuns) || maxActiveRuns < 1) {
    throw new UserError(`A backfill's max_active_runs must be a whole number of 1 or more, not ${maxActiveRuns}.`);
  }
  const ordered = spec.tasks.find((task) => task.dependsOnPast || task.waitForDownstream || task.taskCatchup);
  if (backwards && ordered !== undefined) {
    throw new UserError(`DAG "${dagId}" cannot run backwards: its task "${ordered.id}" depends on earlier runs.`);
  }
  const { from, to } = dateRange(spec.timezone, input.start, input.end);
  const ticks = completeTicks(context, spec, from, to);
  const conf = await acceptConf(context, version, input.conf);
  // The range is cut at the last complete interval, so that it cannot grow while the backfill runs.
  const last = ticks.at(-1)?.start ?? to;
  return { ticks, request: { dagId, from, to: last, reprocess, backwards, maxActiveRuns, conf, total: ticks.length } };
}

/** What `createBackfill` would do with each interval, in its order. */
export async function previewBackfill(context: Context, input: BackfillInput): Promise<BackfillStep[]> {
  const { request, ticks } = await prepare(context, input);
  const { dagId, from, to } = request;
  const runs = await context.store.runs.list({ dagId, from, to, side: false });
  const byDate = new Map(runs.map((run) => [run.logicalDate, run]));
  const steps = ticks.map((tick) => {
    const existing = byDate.get(tick.start);
    return { tick, existing, action: backfillAction(request.reprocess, existing) };
  });
  return request.backwards ? steps.reverse() : steps;
}

export function actionCounts(steps: BackfillStep[]): Record<BackfillStep["action"], number> {
  const counts = { create: 0, clear: 0, leave: 0 };
  for (const { action } of steps) counts[action]++;
  return counts;
}

export async function createBackfill(context: Context, input: BackfillInput): Promise<BackfillRecord> {
  const { request } = await prepare(context, input);
  return context.send({ ...request, type: "create_backfill" });
}

export async function findBackfill({ store }: Context, id: number): Promise<BackfillRecord> {
  const [backfill] = await store.backfills.list({ id });
  if (backfill !== undefined) return backfill;
  throw new UserError(`There is no backfill ${id}. "millrace backfill list" shows those there are.`, "not_found");
}

export async function steerBackfill(
  context: Context,
  id: number,
  action: "pause" | "resume" | "cancel",
): Promise<BackfillRecord> {
  await findBackfill(context, id);
  return context.send({ type: "steer_backfill", id, action });
}

export async function backfillProgress({ store }: Context, backfill: BackfillRecord): Promise<BackfillProgress> {
  const runs = { queued: 0, running: 0, success: 0, failed: 0 };
  for (const state of RUN_STATES) {
    runs[state] = await store.runs.count({ dagId: backfill.dagId, backfillId: backfill.id, states: [state] });
  }
  return { ...backfill, runs };
}

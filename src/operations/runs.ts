import { UserError } from "../model/errors.ts";
import type { RunRecord } from "../model/runs.ts";
import type { RunFilter } from "../model/store.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { parseDate } from "../model/time/dates.ts";
import type { Context } from "./context.ts";
import { findDag } from "./dags.ts";

const listHint = (dagId: string): string => `"millrace dags list-runs ${dagId}" shows its runs.`;

/** The runs that hold a slot. One that was marked has its final state before its end. */
export function startedRuns({ store }: Pick<Context, "store">, filter: RunFilter = {}): Promise<RunRecord[]> {
  return store.runs.list({ ...filter, unfinished: true, states: ["running", "failed", "success"] });
}

export async function runById(context: Context, dagId: string, runId: string): Promise<RunRecord> {
  const [run] = await context.store.runs.list({ dagId, runIds: [runId] });
  if (run !== undefined) return run;
  await findDag(context, dagId);
  const recent = await context.store.runs.list({ dagId }, { newestFirst: true, limit: 200 });
  // Ids made from times all look alike, so the nearest of those is no help.
  const named = recent.map((other) => other.runId).filter((id) => !/__\d{4}-/.test(id));
  const hint = didYouMean(runId, named) || ` ${listHint(dagId)}`;
  throw new UserError(`DAG "${dagId}" has no run ${JSON.stringify(runId)}.${hint}`, "not_found");
}

/** The one run whose logical date is at a time, or on a day. An interval's own run comes before side runs. */
export async function runByDate(context: Context, dagId: string, date: string): Promise<RunRecord> {
  const { record } = await findDag(context, dagId);
  const { from, to } = parseDate(date, record.timezone);
  const own = await context.store.runs.list({ dagId, from, to, side: false }, { limit: 4 });
  const runs = own.length > 0 ? own : await context.store.runs.list({ dagId, from, to }, { limit: 4 });
  const [run, another] = runs;
  if (run === undefined) throw new UserError(`DAG "${dagId}" has no run for ${date}. ${listHint(dagId)}`, "not_found");
  if (another === undefined) return run;
  const ids = runs.map(({ runId }, index) => (index < 3 ? runId : "...")).join(", ");
  throw new UserError(
    `DAG "${dagId}" has more than one run for ${date}, so that is ambiguous. Give its time too, or a run id: ${ids}`,
  );
}

export async function findRun(context: Context, dagId: string, dateOrRunId: string): Promise<RunRecord> {
  const isRunId = (await context.store.runs.count({ dagId, runIds: [dateOrRunId] })) > 0;
  const looksLikeDate = /^\d|^[A-Za-z]+\.? \d/.test(dateOrRunId);
  return (!isRunId && looksLikeDate ? runByDate : runById)(context, dagId, dateOrRunId);
}

export async function deleteRun(context: Context, dagId: string, runId: string): Promise<void> {
  await runById(context, dagId, runId);
  await context.send({ type: "delete_run", dagId, runId });
}

import type { DagRecord } from "../model/catalog.ts";
import { invariant } from "../model/errors.ts";
import type { RunRecord } from "../model/runs.ts";
import type { DagSpec } from "../model/spec.ts";
import { FINAL_STATES } from "../model/states.ts";
import type { RunStore, Store } from "../model/store.ts";

const RUNS_PER_PAGE = 2000;

type History = Pick<Store, "runs" | "instances" | "catalog" | "callbacks" | "backfills">;

/** The little that is held of each run, since a DAG may have a million. */
export interface WeighedRun extends Pick<RunRecord, "key" | "side" | "logicalDate" | "backfillId" | "assetEvents"> {
  instances: number;
}

export interface CleanPlan {
  /** Oldest first. They must go in this order, so that stopping halfway leaves no hole in the history. */
  doomed: WeighedRun[];
  /** What the runs that stay came from, which must stay with them. */
  origins: Awaited<ReturnType<RunStore["origins"]>>;
  /** Why runs that are old enough stay, and how many for each reason. */
  spared: Map<string, number>;
}

export function endedBefore(run: RunRecord, before: number): boolean {
  return run.endDate !== null && run.endDate < before;
}

/** Goes by date and not by offset alone, which would read all earlier runs again for each page. */
async function* oldRuns(history: History, dagId: string, endedBefore: number): AsyncGenerator<RunRecord> {
  let from: number | undefined;
  for (let offset = 0; ; ) {
    const page = await history.runs.list({ dagId, from, endedBefore }, { offset, limit: RUNS_PER_PAGE });
    for (const run of page) {
      offset = run.logicalDate === from ? offset + 1 : 1;
      from = run.logicalDate;
      yield run;
    }
    if (page.length < RUNS_PER_PAGE) return;
  }
}

/** Gives the reason, if any, for which a finished run is itself still needed. */
async function keeper(
  history: History,
  dag: DagRecord,
  spec: DagSpec,
): Promise<(run: RunRecord) => string | undefined> {
  const { dagId, lastScheduled } = dag;
  const newest = { newestFirst: true, limit: 1 };
  const [latest] = await history.runs.list({ dagId, side: false }, newest);
  const [latestSuccess] = await history.runs.list({ dagId, side: false, states: ["success"] }, newest);
  const backfills = await history.backfills.list({ dagId, states: ["running", "paused"] });
  const calling = new Set((await history.callbacks.pending(Infinity)).map(({ runKey }) => runKey));
  const catchesUp = spec.catchup && spec.schedule.kind !== "manual" && spec.schedule.kind !== "assets";
  return ({ key, side, logicalDate }) => {
    if (calling.has(key)) return "a callback is pending";
    if (side) return undefined;
    if (key === latest?.key) return "the latest run";
    if (key === latestSuccess?.key) return "the latest success";
    if (backfills.some(({ from, to }) => from <= logicalDate && logicalDate <= to)) return "in a backfill's range";
    if (catchesUp && logicalDate > (lastScheduled?.start ?? -Infinity)) return "the schedule would make it again";
    return undefined;
  };
}

/** The earliest logical date that the tasks of `run` look back to. Infinity if none looks back. */
async function lookedBackTo(history: History, specs: DagSpec[], run: RunRecord): Promise<number> {
  const { dagId, logicalDate } = run;
  const tasks = specs.flatMap((spec) => spec.tasks);
  let earliest = Infinity;
  if (tasks.some((task) => task.dependsOnPast || task.waitForDownstream)) {
    const earlier = { dagId, side: false, to: logicalDate - 1 };
    const [previous = run] = await history.runs.list(earlier, { newestFirst: true, limit: 1 });
    earliest = previous.logicalDate;
  }
  for (const taskId of new Set(tasks.filter((task) => task.taskCatchup).map(({ id }) => id))) {
    const covered = await history.instances.lastSuccess(dagId, taskId, logicalDate);
    const first = covered ?? (await history.instances.firstWith(dagId, taskId, logicalDate)) ?? run;
    earliest = Math.min(earliest, first.logicalDate);
  }
  return earliest;
}

/** Which of a DAG's runs that ended before a time can go without changing what any run that stays, or is to come, does. */
export async function planClean(history: History, dag: DagRecord, before: number): Promise<CleanPlan> {
  const specOf = async (id: string): Promise<DagSpec> => {
    const version = await history.catalog.version(id);
    invariant(version, `version ${id} is stored`);
    return version.spec;
  };
  const reasonToKeep = await keeper(history, dag, await specOf(dag.version));
  const plan: CleanPlan = { doomed: [], origins: [], spared: new Map() };
  const spare = ({ backfillId, assetEvents }: WeighedRun, reason: string): void => {
    plan.origins.push({ backfillId, assetCursor: assetEvents?.[0] ?? null });
    plan.spared.set(reason, (plan.spared.get(reason) ?? 0) + 1);
  };
  const old: WeighedRun[] = [];
  let firstStaying: RunRecord | undefined;

  for await (const run of oldRuns(history, dag.dagId, before)) {
    const { key, side, logicalDate, backfillId, assetEvents, totals } = run;
    const instances = FINAL_STATES.reduce((sum, state) => sum + (totals?.[state] ?? 0), 0);
    const weighed = { key, side, logicalDate, backfillId, assetEvents, instances };
    const reason = reasonToKeep(run);
    if (reason === undefined) old.push(weighed);
    else spare(weighed, reason);
    if (!side && reason !== undefined) firstStaying ??= run;
  }

  // The other runs may be a million, so the store sums them up.
  const recent = { dagId: dag.dagId, notEndedBefore: before };
  plan.origins.push(...(await history.runs.origins(recent)));
  const earlier = { ...recent, side: false, to: firstStaying?.logicalDate };
  firstStaying = (await history.runs.list(earlier, { limit: 1 }))[0] ?? firstStaying;
  const unfinished = await history.runs.list({ dagId: dag.dagId, unfinished: true });
  const versions = new Set([dag.version, ...unfinished.map(({ version }) => version)]);
  const specs = await Promise.all([...versions].map(specOf));
  const horizon = firstStaying ? await lookedBackTo(history, specs, firstStaying) : Infinity;
  for (const run of old) {
    if (run.side || run.logicalDate < horizon) plan.doomed.push(run);
    else spare(run, "taskCatchup or dependsOnPast looks back to it");
  }
  return plan;
}

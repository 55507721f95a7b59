import type { RunRecord, TryRecord } from "../model/runs.ts";
import type { TaskSummary } from "../model/search.ts";
import type { Json } from "../model/spec.ts";
import { summedUpState, type TaskState } from "../model/states.ts";
import type { CellDetails, RunInstances, TaskPoint, TryRow } from "../model/views.ts";
import type { Context } from "./context.ts";
import { findDag, findTask, versionOf } from "./dags.ts";
import { runSummary, runsFromNewest } from "./grid.ts";
import { shownOutput } from "./outputs.ts";
import { findInstance, triesOf } from "./tries.ts";

const OUTPUT_BYTES = 64 * 1024;

function countsOf(summaries: TaskSummary[]): Partial<Record<TaskState, number>> {
  return Object.fromEntries(summaries.map(({ state, count }) => [state, count]));
}

function excerpt(output: Json): CellDetails["output"] {
  const bytes = Buffer.from(JSON.stringify(output, null, 2));
  // As a stream, so that a character that the cut divides is left out.
  const text = new TextDecoder().decode(bytes.subarray(0, OUTPUT_BYTES), { stream: true });
  return { text, bytes: bytes.length, truncated: bytes.length > OUTPUT_BYTES };
}

function tryOf({
  runKey,
  taskId,
  mapIndex,
  tryNumber,
  state,
  reason,
  queuedAt,
  startDate,
  endDate,
  report,
}: TryRecord): TryRecord {
  return { runKey, taskId, mapIndex, tryNumber, state, reason, queuedAt, startDate, endDate, report };
}

export async function cellOf(context: Context, run: RunRecord, taskId: string, mapIndex: number): Promise<CellDetails> {
  const { spec } = await versionOf(context, run.version);
  const summaries = await context.store.search.taskSummaries([run.key], taskId);
  const mapped = summaries.length > 0 ? countsOf(summaries) : null;
  const head = { run: runSummary(run), task: spec.tasks.find(({ id }) => id === taskId) ?? null, mapped };
  if (mapped !== null && mapIndex < 0) return { ...head, instance: null, tries: [], output: null };
  const found = await findInstance(context, run, taskId, mapIndex);
  const { token, ...instance } = found;
  const output = await shownOutput(context, found);
  const tries = (await triesOf(context, found)).map(tryOf);
  return { ...head, instance, tries, output: output === undefined ? null : excerpt(output) };
}

function rowOf(record: TryRecord): TryRow {
  const { runKey, report, ...row } = tryOf(record);
  return { ...row, label: report?.label ?? null };
}

export async function instancesOfRun(
  { store }: Context,
  { key }: RunRecord,
  { taskId, states, ...page }: { taskId?: string; states?: TaskState[]; limit: number; offset: number },
): Promise<RunInstances> {
  const where = {
    runKey: { oneOf: [key] },
    taskId: { oneOf: taskId === undefined ? undefined : [taskId] },
    state: { oneOf: states },
  };
  const { total, records } = await store.search.instances({ where, order: [], ...page });
  const latest = new Map(records.map(({ instance }) => [`${instance.mapIndex} ${instance.taskId}`, instance]));
  const kept = await store.search.earlierTries(key, [...new Set(records.map(({ instance }) => instance.taskId))]);
  const earlier = kept.filter((one) => {
    const instance = latest.get(`${one.mapIndex} ${one.taskId}`);
    // A cleared instance keeps its try's number, but only the history still has that try's times.
    return instance !== undefined && (one.tryNumber < instance.tryNumber || instance.startDate === null);
  });
  return { total, instances: [...latest.values()].map(rowOf), earlierTries: earlier.map(rowOf) };
}

function summedUp(summaries: TaskSummary[]): Omit<TaskPoint, "runId" | "logicalDate"> {
  const extreme = (pick: typeof Math.min, field: "queuedAt" | "startDate" | "endDate"): number | null => {
    const times = summaries.flatMap((summary) => summary[field] ?? []);
    return times.length === 0 ? null : pick(...times);
  };
  return {
    state: summedUpState(countsOf(summaries)),
    tryNumber: Math.max(...summaries.map(({ tryNumber }) => tryNumber)),
    queuedAt: extreme(Math.min, "queuedAt"),
    startDate: extreme(Math.min, "startDate"),
    endDate: extreme(Math.max, "endDate"),
    checks: [],
  };
}

/** A task in the latest `limit` runs, oldest first. */
export async function taskHistory(
  context: Context,
  dagId: string,
  taskId: string,
  limit: number,
): Promise<TaskPoint[]> {
  const { spec } = await findDag(context, dagId);
  const { records } = await runsFromNewest(context, dagId, { limit });
  const runKeys = records.map(({ key }) => key);
  const unmapped = await context.store.instances.list({ runKeys, taskIds: [taskId], mapIndex: -1 });
  const instances = new Map(unmapped.map((instance) => [instance.runKey, instance]));
  const summaries = await context.store.search.taskSummaries(runKeys, taskId);
  const points = records.toReversed().flatMap(({ key, runId, logicalDate }): TaskPoint[] => {
    const instance = instances.get(key);
    if (instance === undefined) {
      const own = summaries.filter(({ runKey }) => runKey === key);
      return own.length === 0 ? [] : [{ runId, logicalDate, ...summedUp(own) }];
    }
    const { state, tryNumber, queuedAt, startDate, endDate, report } = instance;
    return [{ runId, logicalDate, state, tryNumber, queuedAt, startDate, endDate, checks: report?.checks ?? [] }];
  });
  if (points.length === 0) findTask(spec, taskId);
  return points;
}

import type { DagRecord } from "../model/catalog.ts";
import type { RunRecord } from "../model/runs.ts";
import type { RunCells } from "../model/search.ts";
import type { DagSpec, TaskSpec } from "../model/spec.ts";
import { isFinal, stateOfCode, summedUpState, type TaskState } from "../model/states.ts";
import { formatDuration } from "../model/time/duration.ts";
import type { Concern, Home } from "../model/views.ts";
import { blockedRuns } from "./blocked.ts";
import type { Context } from "./context.ts";
import { versionOf } from "./dags.ts";

const MOST_CONCERNS = 50;
/** Of each state, the unfinished runs that are looked at: the oldest, since the others wait behind them. */
const MOST_RUNS = 200;
/** A tick that is overdue by less than this is just being dealt with. */
const GRACE_MS = 60_000;

function concern(run: RunRecord, since: number, reason: string, taskId: string | null = null): Concern {
  return { dagId: run.dagId, runId: run.runId, logicalDate: run.logicalDate, taskId, mapIndex: -1, since, reason };
}

function statesByTask({ taskIds, codes, mapped }: RunCells): Map<string, TaskState | undefined> {
  const states = new Map(taskIds.map((taskId, index) => [taskId, stateOfCode(codes.charAt(index))]));
  for (const [taskId, counts] of mapped) states.set(taskId, summedUpState(counts));
  return states;
}

/** Points at a failed instance, leaving out the tasks that are allowed to fail. */
async function failure(context: Context, run: RunRecord): Promise<Concern> {
  const { spec } = await versionOf(context, run.version);
  const allowed = new Set(spec.tasks.filter((task) => task.allowFailure).map(({ id }) => id));
  const failed = await context.store.instances.list({ runKeys: [run.key], states: ["failed"] }, { limit: 100 });
  const instance = failed.find(({ taskId }) => !allowed.has(taskId));
  const since = instance?.endDate ?? run.endDate ?? run.queuedAt;
  const reason = instance?.reason ?? run.reason ?? "failed";
  return { ...concern(run, since, reason, instance?.taskId), mapIndex: instance?.mapIndex ?? -1 };
}

/** The first task that could be next, in a run with no try that is live or due. */
function waitingTask(spec: DagSpec, states: Map<string, TaskState | undefined>): TaskSpec | undefined {
  const isDone = (taskId: string): boolean => isFinal(states.get(taskId) ?? "removed");
  const open = spec.tasks.filter(({ id }) => !isDone(id));
  if (open.some(({ id }) => states.get(id) !== "none" && states.get(id) !== "scheduled")) return undefined;
  return open.find(({ id, upstream }) => states.get(id) === "scheduled" || upstream.every(isDone));
}

async function unfinishedRuns({ store }: Context): Promise<RunRecord[]> {
  const page = { order: [{ field: "runAfter" as const, descending: false }], limit: MOST_RUNS, offset: 0 };
  const found = ["running", "queued"].map((state) =>
    store.search.runs({ where: { state: { oneOf: [state] } }, ...page }),
  );
  return (await Promise.all(found)).flatMap(({ records }) => records);
}

function overdueTicks(dags: DagRecord[], now: number): Concern[] {
  return dags.flatMap(({ dagId, nextTick, paused, stale }) => {
    if (nextTick === null || paused || stale || nextTick.runAfter + GRACE_MS > now) return [];
    const reason = "its next run is due, and has not been made";
    return {
      dagId,
      runId: null,
      logicalDate: nextTick.start,
      taskId: null,
      mapIndex: -1,
      since: nextTick.runAfter,
      reason,
    };
  });
}

/** `failedKeys` are the finished runs to report. */
export async function concernsOf(
  context: Context,
  dags: DagRecord[],
  failedKeys: number[],
): Promise<Pick<Home, "failing" | "late" | "blocked">> {
  const { store, clock } = context;
  const now = clock.now();
  const runs = await unfinishedRuns(context);
  const cells = await store.search.cells(runs.filter(({ state }) => state === "running"));
  const paused = new Set(dags.filter((dag) => dag.paused).map(({ dagId }) => dagId));
  const failing = await store.runs.list({ keys: failedKeys }, { newestFirst: true, limit: MOST_CONCERNS });
  const late = overdueTicks(dags, now);
  const blocked: Concern[] = [];
  const asked = new Set<string>();
  for (const run of runs) {
    const { spec } = await versionOf(context, run.version);
    const own = cells.get(run.key);
    const states = own && statesByTask(own);
    if (spec.tasks.some((task) => !task.allowFailure && states?.get(task.id) === "failed")) failing.push(run);
    if (spec.deadlineMs !== null && run.type !== "backfill" && run.runAfter + spec.deadlineMs < now) {
      late.push(
        concern(run, run.runAfter + spec.deadlineMs, `not done ${formatDuration(spec.deadlineMs)} after it was due`),
      );
    }
    const task = states && waitingTask(spec, states);
    // Of a DAG's runs that wait, only the oldest is asked about: it is the one to look at.
    if (asked.has(run.dagId) || (task === undefined && (run.forced || !paused.has(run.dagId)))) continue;
    asked.add(run.dagId);
    const [block] = (await blockedRuns(context, { dagId: run.dagId, keys: [run.key] }, false)) ?? [];
    if (block) blocked.push(concern(run, run.startDate ?? run.queuedAt, block.reason, task?.id));
  }
  return {
    failing: await Promise.all(failing.slice(0, MOST_CONCERNS).map((run) => failure(context, run))),
    late: late.slice(0, MOST_CONCERNS),
    blocked: blocked.slice(0, MOST_CONCERNS),
  };
}

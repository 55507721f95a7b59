import type { InstanceRecord, RunRecord } from "../model/runs.ts";
import type { DagSpec, TaskSpec } from "../model/spec.ts";
import { isFailure, isFinal, TASK_STATES } from "../model/states.ts";
import type { RunFilter } from "../model/store.ts";
import type { Context } from "./context.ts";
import { versionOf } from "./dags.ts";

export interface BlockedRun {
  run: RunRecord;
  reason: string;
  /** The words after `millrace` of a command that would free it. */
  remedy: string[];
}

type Block = Omit<BlockedRun, "run">;

const OPEN_STATES = TASK_STATES.filter((state) => !isFinal(state));

/** One look at the store. Unless the engine is `idle`, a run counts as moving until something shows that it cannot. */
class Inquiry {
  readonly #context: Context;
  readonly #idle: boolean;
  readonly #verdicts = new Map<number, Block | undefined>();

  constructor(context: Context, idle: boolean) {
    this.#context = context;
    this.#idle = idle;
  }

  async about(run: RunRecord): Promise<Block | undefined> {
    if (this.#verdicts.has(run.key)) return this.#verdicts.get(run.key);
    // Set first, since a run that waits for a slot may be what the slot's holder waits for.
    this.#verdicts.set(run.key, undefined);
    this.#verdicts.set(run.key, await this.#judge(run));
    return this.#verdicts.get(run.key);
  }

  async #judge(run: RunRecord): Promise<Block | undefined> {
    const { store } = this.#context;
    const open = await store.instances.list({ runKeys: [run.key], states: OPEN_STATES });
    if (open.some(({ token }) => token !== null)) return undefined;
    if (!run.forced && (await store.catalog.dag(run.dagId))?.paused) {
      return { reason: "its DAG is paused", remedy: ["dags", "unpause", run.dagId] };
    }
    const { spec } = await versionOf(this.#context, run.version);
    if (run.state === "queued") return this.#noSlot(run, spec);
    const tasks = new Map(spec.tasks.map((task) => [task.id, task]));
    const unfinished = new Set(open.map(({ taskId }) => taskId));
    let first: Block | undefined;
    for (const instance of open) {
      const task = tasks.get(instance.taskId);
      if (task === undefined || instance.dueAt !== null) return undefined;
      if (instance.state === "none" && task.upstream.some((id) => unfinished.has(id))) continue;
      const block = (await this.#noPool(task)) ?? (await this.#earlierRun(run, spec, task, instance));
      if (block === undefined) return undefined;
      first ??= block;
    }
    return first;
  }

  /** Whether another run will end by itself. If not, what to do about it. */
  async #stuck(run: RunRecord): Promise<string[] | undefined> {
    return (await this.about(run))?.remedy ?? (this.#idle ? ["start", "--until-idle"] : undefined);
  }

  async #noSlot({ dagId, backfillId }: RunRecord, spec: DagSpec): Promise<Block | undefined> {
    const { store } = this.#context;
    const [backfill] = backfillId === null ? [] : await store.backfills.list({ id: backfillId });
    if (backfill?.state === "paused") {
      return { reason: "its backfill is paused", remedy: ["backfill", "resume", String(backfill.id)] };
    }
    const slots = backfill?.maxActiveRuns ?? spec.maxActiveRuns;
    const holders = await store.runs.list({ dagId, backfillId, states: ["running"] });
    let block: Block | undefined;
    for (const holder of holders.length >= slots ? holders : []) {
      const remedy = await this.#stuck(holder);
      if (remedy === undefined) return undefined;
      block ??= { reason: `maxActiveRuns is ${slots}, and the run ${holder.runId} has not finished`, remedy };
    }
    return block;
  }

  async #noPool({ id, pool, poolSlots }: TaskSpec): Promise<Block | undefined> {
    const slots = (await this.#context.store.pools()).find(({ name }) => name === pool)?.slots;
    if (slots !== undefined && (slots === -1 || slots >= poolSlots)) return undefined;
    const problem = slots === undefined ? "does not exist" : `has ${slots}`;
    return {
      reason: `task "${id}" needs ${poolSlots === 1 ? "a slot" : `${poolSlots} slots`} in pool "${pool}", which ${problem}`,
      remedy: ["pools", "set", pool, String(poolSlots)],
    };
  }

  async #earlierRun(run: RunRecord, spec: DagSpec, task: TaskSpec, own: InstanceRecord): Promise<Block | undefined> {
    const needsSuccess = task.dependsOnPast || task.waitForDownstream;
    if (run.side || own.state !== "none" || !(needsSuccess || task.taskCatchup)) return undefined;
    const { store } = this.#context;
    const { dagId, logicalDate } = run;
    const [earlier] = needsSuccess
      ? await store.runs.list({ dagId, side: false, to: logicalDate - 1 }, { newestFirst: true, limit: 1 })
      : [await store.instances.lastUnfinished(dagId, task.id, logicalDate)];
    if (earlier === undefined) return undefined;
    const downstream = task.waitForDownstream ? spec.tasks.filter(({ upstream }) => upstream.includes(task.id)) : [];
    const awaited = await store.instances.list({
      runKeys: [earlier.key],
      taskIds: [task, ...downstream].map(({ id }) => id),
    });
    const cause =
      awaited.find(({ state }) => needsSuccess && isFailure(state)) ?? awaited.find((one) => !isFinal(one.state));
    if (cause === undefined) return undefined;
    const remedy = isFailure(cause.state) ? resumeCommand(earlier) : await this.#stuck(earlier);
    const waits = `task "${task.id}" waits for "${cause.taskId}" in the earlier run ${earlier.runId}`;
    return remedy && { reason: `${waits}, where it ${isFailure(cause.state) ? "failed" : "has not finished"}`, remedy };
  }
}

/** The words after `millrace` that run a failed run's failed tasks again, or those of the runs that `which` selects. */
export function resumeCommand({ dagId, runId }: RunRecord, which = ["--run-id", runId]): string[] {
  return ["tasks", "clear", dagId, ...which, "--only-failed", "--yes", "--wait"];
}

/**
 * Why the unfinished runs of `filter` wait for a person, oldest first, or undefined while any of them can move.
 * Of the runs that are queued together, the oldest speaks for all.
 */
export async function blockedRuns(
  context: Context,
  filter: RunFilter,
  idle: boolean,
): Promise<BlockedRun[] | undefined> {
  const { store } = context;
  const runs = await store.runs.list({ ...filter, unfinished: true, states: ["running", "failed", "success"] });
  for (const lane of await store.runs.queuedLanes()) {
    if ((filter.dagId ?? lane.dagId) !== lane.dagId || (filter.backfillId ?? lane.backfillId) !== lane.backfillId)
      continue;
    for (const forced of [true, false]) {
      runs.push(...(await store.runs.list({ ...filter, ...lane, forced, states: ["queued"] }, { limit: 1 })));
    }
  }
  const inquiry = new Inquiry(context, idle);
  const blocked: BlockedRun[] = [];
  for (const run of runs.sort((a, b) => a.logicalDate - b.logicalDate)) {
    const block = await inquiry.about(run);
    if (block === undefined && !idle) return undefined;
    const unexplained = {
      reason: run.reason ?? "nothing in it can start",
      remedy: ["why", run.dagId, "--run-id", run.runId],
    };
    blocked.push({ run, ...(block ?? unexplained) });
  }
  return blocked;
}

/** Whether a scheduler in another process has done all that is due. */
export async function isQuiet(context: Context): Promise<boolean> {
  const { store, clock } = context;
  const blocked = await blockedRuns(context, {}, false);
  if (blocked === undefined) return false;
  const held = new Set(blocked.map(({ run }) => run.dagId));
  const dags = (await store.catalog.dags()).filter(({ dagId, paused, stale }) => !paused && !stale && !held.has(dagId));
  const active = new Set(dags.map(({ dagId }) => dagId));
  const [callback] = await store.callbacks.pending(1);
  const dueTimes = [callback?.dueAt, ...dags.map(({ nextTick }) => nextTick?.runAfter)];
  if (dueTimes.some((time) => time !== undefined && time <= clock.now())) return false;
  return !(await store.backfills.list({ states: ["running"] })).some(({ dagId }) => active.has(dagId));
}

/** What each of these runs that is unfinished waits for, by run key, once the engine is idle. */
export async function blockedReasons(context: Context, runs: RunRecord[]): Promise<Map<number, string | undefined>> {
  const inquiry = new Inquiry(context, true);
  const reasons = new Map<number, string | undefined>();
  for (const run of runs) if (run.endDate === null) reasons.set(run.key, (await inquiry.about(run))?.reason);
  return reasons;
}

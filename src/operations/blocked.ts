import type { RunRecord } from "../model/runs.ts";
import { LIVE_STATES } from "../model/states.ts";
import type { RunFilter } from "../model/store.ts";
import type { Context } from "./context.ts";
import { startedRuns } from "./runs.ts";
import type { Account } from "./why/account.ts";
import { Inquiry } from "./why/inquiry.ts";
import { explainRun } from "./why/run.ts";

export interface BlockedRun {
  run: RunRecord;
  reason: string;
  /** The words after `millrace` of a command that would free it. */
  remedy: string[];
}

/** A run's account in one line: what it waits for first, and the root of that. */
function blockOf(run: RunRecord, account: Account): BlockedRun {
  const [first = account] = account.causes;
  let root = first;
  while (root.causes[0] !== undefined) root = root.causes[0];
  const remedy = root.fixes.findLast(({ command }) => command !== null && command[0] !== "start")?.command;
  const reason = root === first ? first.text : `${first.text}; ${root.text}`;
  return { run, reason, remedy: remedy ?? ["why", run.dagId, "--run-id", run.runId] };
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
  const runs = await startedRuns(context, filter);
  for (const lane of await store.runs.queuedLanes()) {
    if ((filter.dagId ?? lane.dagId) !== lane.dagId || (filter.backfillId ?? lane.backfillId) !== lane.backfillId)
      continue;
    for (const forced of [true, false]) {
      runs.push(...(await store.runs.list({ ...filter, ...lane, forced, states: ["queued"] }, { limit: 1 })));
    }
  }
  // The usual answer, which costs no run's graph.
  const live = { runKeys: runs.map(({ key }) => key), states: [...LIVE_STATES] };
  if (!idle && (await store.instances.list(live, { limit: 1 })).length > 0) return undefined;
  // What an idle engine has not run, it will not.
  const inquiry = new Inquiry(context, idle ? "commands" : "all");
  const blocked: BlockedRun[] = [];
  for (const run of runs.sort((a, b) => a.logicalDate - b.logicalDate)) {
    const account = await explainRun(inquiry, run);
    if (!account.stuck && !idle) return undefined;
    blocked.push(blockOf(run, account));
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

/** What each of these runs that is unfinished waits for, by run key. */
export async function blockedReasons(context: Context, runs: RunRecord[]): Promise<Map<number, string>> {
  const inquiry = new Inquiry(context, "all");
  const reasons = new Map<number, string>();
  for (const run of runs)
    if (run.endDate === null) reasons.set(run.key, blockOf(run, await explainRun(inquiry, run)).reason);
  return reasons;
}

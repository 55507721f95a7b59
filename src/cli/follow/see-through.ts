import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../app/app.ts";
import { awaitCallbacks, awaitWork, type Work } from "../../app/waiting.ts";
import type { Session } from "../session.ts";
import { note, showLive } from "../terminal.ts";
import { reportBlocked, reportCallbacks, reportOutcome } from "./outcome.ts";
import { runsProgress } from "./runs-progress.ts";
import { taskProgress } from "./task-progress.ts";
import { finishTriggered, followTriggers } from "./triggered-runs.ts";

/** Reads the store, notes what has happened since the last call, and redraws the live lines. */
export type Progress = () => Promise<void>;

const SHORTEST_PAUSE_MS = 100;
/** The engine may share this thread, so looking takes at most a twentieth of the time. */
const PAUSE_FACTOR = 20;

async function keepShowing(progress: Progress, signal: AbortSignal): Promise<void> {
  for (let costMs = 0, isLast = false; !isLast; ) {
    await sleep(Math.max(SHORTEST_PAUSE_MS, costMs * PAUSE_FACTOR), undefined, { signal }).catch(() => {});
    // A look that was under way when the work ended may have read too early, so the last one starts after that.
    isLast = signal.aborted;
    const startedAt = performance.now();
    await progress();
    costMs = performance.now() - startedAt;
  }
}

/**
 * Waits for runs while showing their progress, then says how they ended. Resolves to the exit status, and to whether
 * the runs are over. `resumeHint` is said if a signal comes first.
 */
export async function seeThrough(
  session: Session,
  app: App,
  work: Work,
  resumeHint: string,
): Promise<{ status: number; ended: boolean }> {
  const stopping = session.stopOnSignals();
  const context = app.context();
  const triggering = followTriggers(app, work.dagId);
  const [only, another] = "keys" in work ? work.keys : [];
  const progress =
    only !== undefined && another === undefined ? await taskProgress(context, only) : runsProgress(context, work);
  const over = new AbortController();
  const waiting = async (): ReturnType<typeof awaitWork> => {
    try {
      const blocked = await awaitWork(app, work, stopping);
      if (blocked === undefined) await app.host.retire("drain");
      return blocked;
    } finally {
      over.abort();
    }
  };
  const [blocked] = await Promise.all([waiting(), keepShowing(progress, over.signal)]).finally(() => showLive([]));

  if (blocked === undefined) {
    const goesOn = (await app.store.leader())?.scope === "all";
    note(goesOn ? "No longer waiting. The scheduler goes on with it." : `Stopped. ${resumeHint}`);
    return { status: stopping.reason, ended: false };
  }
  const succeeded = await reportOutcome(session, context, work);
  reportBlocked(session, blocked);
  for (const each of [work, ...(await finishTriggered(session, app, work, triggering, stopping))]) {
    await awaitCallbacks(app, each, stopping);
    await reportCallbacks(session, context, each);
  }
  return { status: succeeded ? 0 : 1, ended: blocked.length === 0 };
}

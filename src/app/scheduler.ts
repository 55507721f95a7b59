import { messageOf } from "../model/errors.ts";
import type { Leader } from "../model/store.ts";
import { isQuiet } from "../operations/blocked.ts";
import type { App } from "./app.ts";
import { watchDags } from "./dag-folder.ts";
import type { Term } from "./host.ts";
import { keepHouse, tidyIfDue } from "./housekeeping.ts";
import { lookUntil } from "./look-until.ts";

/** Shorter than a client's, so that the scheduler is first at a lock that was given up for it. */
const LOCK_POLL_MS = 40;
const STANDBY_POLL_MS = 250;

export interface SchedulerOptions {
  /** Stop once nothing can move without a person or a new tick. */
  untilIdle: boolean;
  /** Ends the wait for the lock. The caller drains or interrupts the host. */
  signal: AbortSignal;
  report(message: string): void;
  /** A change in the DAG folder has been loaded. */
  onReload(): Promise<void>;
}

/** Asks each temporary host to hand over, and stands by behind a scheduler. "idle" is that scheduler's state. */
async function takeOver(app: App, { untilIdle, signal, report }: SchedulerOptions): Promise<Term | "idle" | undefined> {
  let last: Leader | undefined;
  let failure: string | undefined;
  const attempt = async (): Promise<Term | "idle" | undefined> => {
    const term = await app.host.lead();
    const leader = term === undefined ? await app.store.leader() : undefined;
    if (leader === undefined) return term;
    if (leader.pid !== last?.pid || leader.since !== last.since) {
      const who = `process ${leader.pid} on ${leader.host}`;
      if (leader.scope === "all") report(`Another scheduler leads (${who}). This one stands by.`);
      if (leader.scope === "watched") report(`Taking over from a command (${who}) once its running tasks end.`);
      if (leader.scope !== "all") await app.tell({ type: "hand_over" });
      last = leader;
    }
    return untilIdle && leader.scope === "all" && (await isQuiet(app.context())) ? "idle" : undefined;
  };
  // A database that is restarting must not end the scheduler.
  const look = (): Promise<Term | "idle" | undefined> =>
    attempt().catch((error) => {
      if (untilIdle) throw error;
      if (failure !== messageOf(error)) report(`Cannot take the lead, and will keep trying: ${messageOf(error)}`);
      failure = messageOf(error);
      return undefined;
    });
  const pollMs = (): number => (last?.scope === "all" || failure !== undefined ? STANDBY_POLL_MS : LOCK_POLL_MS);
  return lookUntil(look, { signal, pollMs });
}

/** Leads for as long as it can, and again after it has lost the lock. For an app of scope `all`. */
export async function runScheduler(app: App, options: SchedulerOptions): Promise<void> {
  while (!options.signal.aborted) {
    const term = await takeOver(app, options);
    if (term === undefined || term === "idle") return;
    if (options.untilIdle) {
      if (await term.idle()) return tidyIfDue(app, options.signal);
      await term.ended;
    } else {
      // Only the leader watches, so that a standby with other files does not fight it over the catalog.
      const watch = await watchDags(app, options.onReload);
      options.report("The scheduler is running.");
      await Promise.all([term.ended, keepHouse(app, term.ended)]);
      await watch.close();
    }
    if (!options.signal.aborted) options.report("This scheduler has lost the lead, and will take it again if it can.");
  }
}

import type { Command } from "../model/commands.ts";
import { invariant } from "../model/errors.ts";
import type { Leader, RunFilter } from "../model/store.ts";
import { type BlockedRun, blockedRuns } from "../operations/blocked.ts";
import type { App } from "./app.ts";
import { CLIENT_POLL_MS } from "./host.ts";
import { lookUntil, type Source } from "./look-until.ts";

/** How many runs one look at the store asks about. */
const RUNS_PER_LOOK = 500;
/** How often to ask whether the runs in another process's engine can still move. */
const BLOCKED_POLL_MS = 1000;

/** What a command waits for. */
export type Work = { dagId: string; keys: number[] } | { dagId: string; backfillId: number };

type Watched = Omit<Command<"watch">, "type">;

/** Makes sure that some engine works on what a command waits for, and finds out when it can do no more. */
class Keeper {
  readonly #app: App;
  readonly #watched: () => Watched;
  #told: unknown;
  #isIdle = false;
  #askedAt = performance.now();
  #wasBlocked = false;

  constructor(app: App, watched: () => Watched) {
    invariant(app.scope !== "commands", "an app that waits for runs may run them");
    this.#app = app;
    this.#watched = watched;
  }

  /** Tries the lock, and tells each new temporary host. */
  async keep(): Promise<void> {
    const app = this.#app;
    const term = await app.host.lead();
    const other = term === undefined ? await app.store.leader() : undefined;
    const identity = ({ host, pid, since }: Leader): string => `${host} ${pid} ${since}`;
    const current = term ?? (other && identity(other));
    if (current === this.#told) return;
    this.#told = current;
    this.#isIdle = false;
    if ((other?.scope ?? app.scope) === "watched") await app.tell({ type: "watch", ...this.#watched() });
    void term?.idle().then((isIdle) => {
      this.#isIdle = isIdle && this.#told === term;
    });
  }

  /** The runs that wait for a person, once nothing else is left. */
  async blocked(filter: () => RunFilter): Promise<BlockedRun[] | undefined> {
    const context = this.#app.context();
    if (this.#isIdle) return blockedRuns(context, filter(), true);
    if (performance.now() - this.#askedAt < BLOCKED_POLL_MS) return undefined;
    const blocked = await blockedRuns(context, filter(), false);
    this.#askedAt = performance.now();
    // The store is read in several steps while the engine goes on, so one verdict is not enough.
    const confirmed = this.#wasBlocked;
    this.#wasBlocked = blocked !== undefined && blocked.length > 0;
    return confirmed && this.#wasBlocked ? blocked : undefined;
  }
}

function awaitRuns(app: App, dagId: string, runKeys: number[], signal: AbortSignal): Promise<BlockedRun[] | undefined> {
  const open = new Set(runKeys);
  const keeper = new Keeper(app, () => ({ runKeys: [...open], backfillIds: [] }));
  const lastEnd: Source = (wake) =>
    app.onCommit(({ runs }) => {
      for (const run of runs) if (run.endDate !== null) open.delete(run.key);
      if (open.size === 0) wake();
    });
  const look = async (): Promise<BlockedRun[] | undefined> => {
    while (open.size > 0) {
      const keys: number[] = [];
      for (const key of open) if (keys.push(key) === RUNS_PER_LOOK) break;
      // Counting is far cheaper than reading, and mostly shows that none has ended.
      if ((await app.store.runs.count({ keys, unfinished: true })) < keys.length) {
        const unfinished = new Set((await app.store.runs.list({ keys, unfinished: true })).map(({ key }) => key));
        for (const key of keys) if (!unfinished.has(key)) open.delete(key);
        if (unfinished.size === 0) continue;
      }
      await keeper.keep();
      return keeper.blocked(() => ({ dagId, keys: [...open] }));
    }
    return [];
  };
  return lookUntil(look, { sources: [lastEnd], pollMs: CLIENT_POLL_MS, signal });
}

function awaitBackfill(app: App, dagId: string, id: number, signal: AbortSignal): Promise<BlockedRun[] | undefined> {
  const keeper = new Keeper(app, () => ({ runKeys: [], backfillIds: [id] }));
  const end: Source = (wake) => app.onCommit(({ backfills }) => backfills.some(({ endedAt }) => endedAt) && wake());
  const look = async (): Promise<BlockedRun[] | undefined> => {
    if ((await app.store.backfills.list({ id, states: ["running"] })).length === 0) return [];
    if ((await app.store.catalog.dag(dagId))?.paused)
      return blockedRuns(app.context(), { dagId, backfillId: id }, true);
    await keeper.keep();
    return keeper.blocked(() => ({ dagId, backfillId: id }));
  };
  return lookUntil(look, { sources: [end], pollMs: CLIENT_POLL_MS, signal });
}

/**
 * Sees work through, in this process if no other will. Resolves to the runs that cannot go on without a person,
 * which are none when all have ended, or to undefined if `signal` aborts.
 */
export function awaitWork(app: App, work: Work, signal: AbortSignal): Promise<BlockedRun[] | undefined> {
  if ("keys" in work) return awaitRuns(app, work.dagId, work.keys, signal);
  return awaitBackfill(app, work.dagId, work.backfillId, signal);
}

/** Waits for the callbacks that the work has made due, so that an alert is out before the command exits. */
export async function awaitCallbacks(app: App, work: Work, signal: AbortSignal): Promise<void> {
  const own = "keys" in work ? new Set(work.keys) : undefined;
  let runKeys: number[] = [];
  const keeper = new Keeper(app, () => ({ runKeys, backfillIds: [] }));
  const look = async (): Promise<true | undefined> => {
    const due = (await app.store.callbacks.pending(RUNS_PER_LOOK)).filter(({ dueAt }) => dueAt <= Date.now());
    runKeys = due.map(({ runKey }) => runKey).filter((key) => own?.has(key) ?? true);
    if ((await app.store.runs.count({ ...work, keys: runKeys })) === 0) return true;
    if (own !== undefined) runKeys = [...own];
    await keeper.keep();
    return undefined;
  };
  await lookUntil(look, { sources: [app.onCommit], pollMs: CLIENT_POLL_MS, signal });
}

import type { Command } from "../model/commands.ts";
import { invariant } from "../model/errors.ts";
import type { Leader } from "../model/store.ts";
import type { App } from "./app.ts";
import { CLIENT_POLL_MS } from "./host.ts";
import { lookUntil, type Source } from "./look-until.ts";

/** How many runs one look at the store asks about. */
const RUNS_PER_LOOK = 500;

type Watched = Omit<Command<"watch">, "type">;

/** Each call makes sure that some engine works on `watched`: it tries the lock, and tells each new temporary host. */
function keeper(app: App, watched: () => Watched): () => Promise<void> {
  invariant(app.scope !== "commands", "an app that waits for runs may run them");
  let told: unknown;
  const identity = ({ host, pid, since }: Leader): string => `${host} ${pid} ${since}`;
  return async () => {
    const term = await app.host.lead();
    const other = term === undefined ? await app.store.leader() : undefined;
    const current = term ?? (other && identity(other));
    if (current === told || (other?.scope ?? app.scope) !== "watched") return;
    told = current;
    await app.tell({ type: "watch", ...watched() });
  };
}

/** Sees runs through to their ends, in this process if no other will. It hears of its own engine's commits at once. */
export async function awaitRuns(app: App, runKeys: number[], signal?: AbortSignal): Promise<void> {
  const open = new Set(runKeys);
  const keep = keeper(app, () => ({ runKeys: [...open], backfillIds: [] }));
  const lastEnd: Source = (wake) =>
    app.onCommit(({ runs }) => {
      for (const run of runs) if (run.endDate !== null) open.delete(run.key);
      if (open.size === 0) wake();
    });
  const look = async (): Promise<true | undefined> => {
    while (open.size > 0) {
      const keys: number[] = [];
      for (const key of open) if (keys.push(key) === RUNS_PER_LOOK) break;
      const unfinished = new Set((await app.store.runs.list({ keys, unfinished: true })).map(({ key }) => key));
      for (const key of keys) if (!unfinished.has(key)) open.delete(key);
      if (unfinished.size > 0) return keep().then(() => undefined);
    }
    return true;
  };
  await lookUntil(look, { sources: [lastEnd], pollMs: CLIENT_POLL_MS, signal });
}

/** Like `awaitRuns`, until a backfill is completed, paused or cancelled. */
export async function awaitBackfill(app: App, id: number, signal?: AbortSignal): Promise<void> {
  const keep = keeper(app, () => ({ runKeys: [], backfillIds: [id] }));
  const changes: Source = (wake) => app.onCommit(({ backfills }) => backfills.some(({ endedAt }) => endedAt) && wake());
  const look = async (): Promise<true | undefined> => {
    const running = await app.store.backfills.list({ id, states: ["running"] });
    return running.length === 0 || keep().then(() => undefined);
  };
  await lookUntil(look, { sources: [changes], pollMs: CLIENT_POLL_MS, signal });
}

/** Waits for the callbacks that finished runs have made due, so that an alert is out before the command exits. */
export async function awaitCallbacks(app: App, runKeys: number[], signal?: AbortSignal): Promise<void> {
  const keys = new Set(runKeys);
  const keep = keeper(app, () => ({ runKeys, backfillIds: [] }));
  const look = async (): Promise<true | undefined> => {
    const pending = await app.store.callbacks.pending(RUNS_PER_LOOK);
    const due = pending.filter(({ runKey, dueAt }) => keys.has(runKey) && dueAt <= Date.now());
    return due.length === 0 || keep().then(() => undefined);
  };
  await lookUntil(look, { sources: [app.onCommit], pollMs: CLIENT_POLL_MS, signal });
}

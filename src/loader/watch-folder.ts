import { findChanges, type SyncOptions } from "./folder-changes.ts";
import { FolderWatchers } from "./folder-watchers.ts";
import { applyChanges } from "./sync-folder.ts";

/** An editor or `git checkout` writes several times, so a load waits for this much quiet, but not for ever. */
const QUIET_MS = 60;
const LONGEST_WAIT_MS = 1000;
/** Network and container file systems send no events. A large folder is looked at less often. */
const SHORTEST_POLL_MS = 5000;
const POLL_FACTOR = 500;
const RETRY_FAILED_MS = 60_000;

export interface WatchOptions extends Omit<SyncOptions, "reload" | "ignoreEnv"> {
  /** The catalog has changed. */
  onChange(): void;
  /** A sync failed, as when the folder is gone. It is tried again, and the same error is not told twice in a row. */
  onError(error: unknown): void;
}

export interface FolderWatch {
  /** Resolves when no sync is running. */
  close(): Promise<void>;
}

/** Keeps the catalog up to date until closed. Resolves once it is up to date and watching. */
export async function watchFolder(options: WatchOptions): Promise<FolderWatch> {
  const { clock } = options;
  let closed = false;
  let running: Promise<void> | undefined;
  let cancelTimer = (): void => {};
  let firstEventAt: number | undefined;
  let retriedAt = clock.monotonic();
  let pollMs = SHORTEST_POLL_MS;
  let lastError: string | undefined;

  const watchers = new FolderWatchers(() => {
    firstEventAt ??= clock.monotonic();
    if (!running && clock.monotonic() - firstEventAt < LONGEST_WAIT_MS) schedule(QUIET_MS);
  });

  /** Returns whether to look again. */
  async function syncOnce(): Promise<boolean> {
    const startedAt = clock.monotonic();
    const retries = startedAt - retriedAt >= RETRY_FAILED_MS;
    if (retries) retriedAt = startedAt;
    const changes = await findChanges(retries ? { ...options, reload: "failed" } : options);
    const changed = await applyChanges(changes, options);
    if (changed) options.onChange();
    const widened = watchers.cover(changes);
    if (changes.toLoad.length === 0) pollMs = Math.max(SHORTEST_POLL_MS, (clock.monotonic() - startedAt) * POLL_FACTOR);
    return widened;
  }

  async function sync(): Promise<void> {
    firstEventAt = undefined;
    try {
      while (!closed && (await syncOnce()));
      lastError = undefined;
    } catch (error) {
      if (!closed && String(error) !== lastError) options.onError(error);
      lastError = String(error);
    }
    running = undefined;
    schedule(firstEventAt === undefined ? Math.min(pollMs, RETRY_FAILED_MS) : QUIET_MS);
  }

  function schedule(delayMs: number): void {
    cancelTimer();
    if (closed) return;
    cancelTimer = clock.after(delayMs, () => {
      running = sync();
    });
  }

  running = sync();
  await running;
  return {
    async close() {
      closed = true;
      cancelTimer();
      await running;
      watchers.close();
    },
  };
}

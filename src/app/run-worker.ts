import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "../executors/remote/worker.ts";
import { isUserError } from "../model/errors.ts";
import type { App } from "./app.ts";
import { requireSetting, withBullmq } from "./executors.ts";
import type { Settings } from "./settings.ts";
import { wirePool } from "./wire-pool.ts";

/** Calls its listener when the process is asked to stop, perhaps more than once. */
export type OnStop = (listener: (how: "drain" | "interrupt") => void) => void;

const USER = "A worker";
const STARTING_UP = /ECONNREFUSED|the database system is/;
const RETRY_MS = 500;

function workerOf(app: App, queues: string[], capacity: number): Worker {
  const { settings, store, report } = app;
  const name = settings.workerName ?? `${hostname()}:${process.pid}`;
  const timeoutMs = settings.workerTimeoutMs;
  return new Worker({
    name,
    queues,
    capacity,
    timeoutMs,
    store,
    report,
    openPool: (options) => wirePool(app, options),
  });
}

/** A Pod waits out a database that is restarting, since its try would fail of that. */
export async function openForWorker(open: () => Promise<App>, settings: Settings, inPod: boolean): Promise<App> {
  requireSetting(settings, "databaseUrl", USER);
  const giveUpAt = performance.now() + (inPod ? settings.workerTimeoutMs : 0);
  for (;;) {
    try {
      return await open();
    } catch (error) {
      if (!isUserError(error) || !STARTING_UP.test(error.message) || performance.now() > giveUpAt) throw error;
    }
    await sleep(RETRY_MS);
  }
}

/** Takes tries from BullMQ until it is asked to stop, and has finished or stopped those that it has. */
export async function serveQueues(app: App, queues: string[], onStop: OnStop): Promise<void> {
  const { settings, store, report } = app;
  const url = requireSetting(settings, "redisUrl", USER);
  const { consume } = await withBullmq(import("../executors/bullmq/consumer.ts"));
  const installation = await store.remote.installation();
  const worker = workerOf(app, queues, settings.workerConcurrency);
  await worker.start();
  const asked = new Promise<void>((resolve) =>
    onStop((how) => {
      if (how === "interrupt") worker.interrupt();
      report(how === "drain" ? "Stopping once the running tasks end. Signal again to stop them now." : "Stopping.");
      resolve();
    }),
  );
  const stopConsuming = consume(worker, { url, installation, queues, timeoutMs: settings.workerTimeoutMs, report });
  report(`The worker takes up to ${settings.workerConcurrency} tasks at once from: ${queues.join(", ")}.`);
  await asked;
  await Promise.all([stopConsuming(), worker.drain()]);
}

/** What a Pod does. SIGTERM means that it is being evicted, so the try is stopped and runs again elsewhere. */
export async function serveTry(app: App, token: string, onStop: OnStop): Promise<void> {
  const worker = workerOf(app, [], 1);
  await worker.start();
  onStop(() => worker.interrupt());
  await worker.room();
  await worker.take(token);
  await worker.drain();
}

import { messageOf } from "../model/errors.ts";
import { HOUR_MS } from "../model/time/duration.ts";
import type { App } from "./app.ts";
import { lookUntil } from "./look-until.ts";

const REST_MS = 6 * HOUR_MS;
/** How often a scheduler asks whether it is time. */
const LOOK_MS = 60_000;

/** Tidies the store, unless some process did lately. A failure is only reported: the next time makes up for it. */
export async function tidyIfDue({ store, settings, report }: App, signal?: AbortSignal): Promise<void> {
  const { logRetentionMs } = settings;
  const restMs = Math.min(REST_MS, logRetentionMs ?? REST_MS);
  await store.upkeep.tidy({ now: Date.now(), logRetentionMs, restMs, signal }).catch((error) => {
    if (!signal?.aborted) report(`Housekeeping failed, and will be tried again: ${messageOf(error)}`);
  });
}

/** Tidies now and then for as long as a term lasts. Resolves once it has ended and the store is left alone. */
export async function keepHouse(app: App, termEnded: Promise<unknown>): Promise<void> {
  const ending = new AbortController();
  const { signal } = ending;
  void termEnded.finally(() => ending.abort()).catch(() => {});
  await lookUntil(() => tidyIfDue(app, signal).then(() => undefined), { pollMs: LOOK_MS, signal });
}

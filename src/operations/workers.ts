import type { WorkerView } from "../model/remote.ts";
import type { Context } from "./context.ts";

/** The workers that take from queues, by name, leaving out those whose heartbeats have stopped. */
export async function listWorkers({ store, clock }: Pick<Context, "store" | "clock">): Promise<WorkerView[]> {
  const workers = await store.remote.workers();
  return workers
    .filter(({ queues, seenAt, timeoutMs }) => queues.length > 0 && clock.now() < seenAt + timeoutMs)
    .map(({ id, beats, timeoutMs, ...view }) => view);
}

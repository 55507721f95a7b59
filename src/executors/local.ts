import type { Executor, ExecutorEvents } from "../model/executor.ts";
import type { ProcessPool } from "../processes/process-pool.ts";

/** Runs tries on this machine. Closing it leaves the pool open, since that also loads files and runs callbacks. */
export function localExecutor(pool: ProcessPool): Executor {
  const running = new Map<string, Promise<void>>();
  let events: ExecutorEvents;
  return {
    outlivesScheduler: false,
    connect(listener) {
      events = listener;
    },
    start(request) {
      const { token } = request;
      const finished = pool
        .runTry(request, () => events.started(token))
        .then((result) => {
          running.delete(token);
          events.finished(result);
        });
      running.set(token, finished);
    },
    adopt(token) {
      events.finished({ token, outcome: { kind: "lost", reason: "the scheduler that ran it stopped" } });
    },
    stop: (token, reason) => pool.stop(token, reason),
    // A result is handed over in memory, so there is no copy to drop.
    acknowledge() {},
    async close() {
      for (const token of running.keys()) pool.stop(token, "the scheduler is stopping");
      await Promise.all(running.values());
    },
  };
}

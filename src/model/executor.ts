import type { CallbackRecord } from "./callbacks.ts";
import type { Placement, TryRequest, TryResult } from "./tries.ts";

export interface ExecutorEvents {
  /** A process has taken the try. `worker` names a machine other than the scheduler's. */
  started(token: string, worker?: string): void;
  /** The try's log is on its way to the store and none of its code is running. May be repeated. */
  finished(result: TryResult): void;
}

/** Carries tries to processes and results back. No method throws: what goes wrong comes back as a result. */
export interface Executor {
  /** Whether its tries live on when the scheduler dies. If not, a new scheduler counts them as lost. */
  readonly outlivesScheduler: boolean;
  /** Called once, before anything else. */
  connect(events: ExecutorEvents): void;
  /** Every try that is started or adopted is `finished` in the end. */
  start(request: TryRequest, placement: Placement): void;
  /** Takes over a try that an earlier scheduler committed. One that it never got to send is `stopped`, unstarted. */
  adopt(token: string): void;
  /** A try that ends by itself before the stop reaches it keeps its own outcome. */
  stop(token: string, reason: string): void;
  /** The result is committed, or was not wanted, and need not be kept. */
  acknowledge(token: string): void;
  close(): Promise<void>;
}

/** Runs one callback outside the scheduler's process, within a time limit. Resolves to its error, or null. */
export type CallbackRunner = (callback: CallbackRecord) => Promise<string | null>;

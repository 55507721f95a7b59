import type { Bundle } from "../model/catalog.ts";
import type { Limits } from "../model/limits.ts";
import type { LogStore } from "../model/store.ts";
import type { TaskServices } from "../model/task-services.ts";

export const POOL_DEFAULTS = {
  /** From SIGTERM to SIGKILL. */
  killGraceMs: 5000,
  /** A process that has had no try for this long ends. */
  idleMs: 30_000,
  callbackTimeoutMs: 300_000,
  /** A process that has grown past this is not used again. */
  maxMemoryBytes: 512 * 1024 * 1024,
  /** A process never frees a bundle, so it ends after this many. */
  maxBundles: 256,
  /** A try that has nothing left to wake it fails after one to two of these. */
  stuckCheckMs: 15_000,
};

export interface PoolOptions extends Partial<typeof POOL_DEFAULTS> {
  /** The built `runner.js`. */
  runnerPath: string;
  dagsFolder: string;
  /** The most tries at once. Callbacks and loading have room of their own. */
  size: number;
  limits: Limits;
  bundle(hash: string): Promise<Bundle | undefined>;
  services: TaskServices;
  logs: Pick<LogStore, "append">;
  /** What task processes inherit, less Millrace's own secrets. By default, this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** Millrace's own secrets that are not in `env`, such as a key read from a file. */
  secrets?: string[];
  /** Something that an operator should hear of, such as a log that could not be stored. */
  onTrouble?(message: string): void;
}

export type PoolSettings = PoolOptions & typeof POOL_DEFAULTS;

import { type CallbackRecord, callbackLogKey } from "../model/callbacks.ts";
import type { Bundle } from "../model/catalog.ts";
import type { Job, JobValues } from "../model/runner-messages.ts";
import type { FileDescription, JsonObject } from "../model/spec.ts";
import type { TaskServices } from "../model/task-services.ts";
import { SecretMasker } from "../model/text/secret-masker.ts";
import type { TryOutcome, TryRequest, TryResult } from "../model/tries.ts";
import type { Assignment, Ending } from "./assignment.ts";
import { complaint, fileDescription, maskOutcome, tryOutcome } from "./job-results.ts";
import { Lane } from "./lane.ts";
import { OrphanGuard } from "./orphan-guard.ts";
import { POOL_DEFAULTS, type PoolOptions, type PoolSettings } from "./pool-options.ts";
import { taskEnvironment } from "./task-environment.ts";

/** The most processes for callbacks, and the most for loading files. */
const SIDE_LANE_SIZE = 8;
/** Short, so that an edited file also meets the packages that are installed now. */
const SIDE_LANE_IDLE_MS = 5000;

/** Tells `masker` of each secret before a task gets it. */
export function maskingServices(services: TaskServices, masker: SecretMasker): TaskServices {
  return Object.assign(Object.create(services), {
    async variable(key) {
      const value = await services.variable(key);
      if (value !== null) masker.addVariable(key, value);
      return value;
    },
    async connection(connId) {
      const connection = await services.connection(connId);
      if (connection) masker.addConnection(connection);
      return connection;
    },
  } satisfies Partial<TaskServices>);
}

/**
 * Runs user code in warm child processes, one job at a time in each. Making one starts no process.
 * What goes wrong with a job comes back as its result.
 */
export class ProcessPool {
  readonly #settings: PoolSettings;
  readonly #masker = new SecretMasker();
  // Each kind of work has processes of its own, so that none can starve or harm another.
  readonly #tries: Lane;
  readonly #callbacks: Lane;
  readonly #loading: Lane;
  readonly #byToken = new Map<string, Assignment>();

  constructor(options: PoolOptions) {
    const settings = { ...POOL_DEFAULTS, ...options };
    const masker = this.#masker;
    for (const secret of options.secrets ?? []) masker.add(secret);
    const shared = {
      settings,
      masker,
      services: maskingServices(options.services, masker),
      env: taskEnvironment(options.env ?? process.env, masker),
      guard: new OrphanGuard(),
    };
    const sideIdleMs = Math.min(settings.idleMs, SIDE_LANE_IDLE_MS);
    this.#settings = settings;
    this.#tries = new Lane(shared, settings.size, settings.idleMs);
    this.#callbacks = new Lane(shared, SIDE_LANE_SIZE, sideIdleMs);
    this.#loading = new Lane(shared, SIDE_LANE_SIZE, sideIdleMs);
  }

  get processCount(): number {
    return this.#tries.processCount + this.#callbacks.processCount + this.#loading.processCount;
  }

  /** Starts a process for a job that is about to come. */
  warmUp(kind: "try" | "describe" = "try"): void {
    (kind === "try" ? this.#tries : this.#loading).warmUp();
  }

  /** `started` is called when the try is handed to a process, which may be before this returns. */
  runTry(request: TryRequest, started?: () => void): Promise<TryResult> {
    const { token, bundle: hash, timeoutMs } = request;
    const forgetConf = request.conf && this.#masker.addConf(request.conf);
    return new Promise((resolve) => {
      const assignment: Assignment = {
        job: { kind: "try", request },
        hash,
        timeoutMs,
        logKey: request.renderOnly ? null : request,
        started,
        finish: (ending) => {
          this.#byToken.delete(token);
          const outcome = maskOutcome(tryOutcome(ending as Ending<TryOutcome>), this.#masker);
          const { notes } = assignment;
          resolve(notes ? { token, outcome, notes: this.#masker.maskDeep(notes) } : { token, outcome });
          forgetConf?.();
        },
      };
      this.#byToken.set(token, assignment);
      this.#tries.submit(assignment);
    });
  }

  /** Does nothing for a try that has ended. */
  stop(token: string, reason: string): void {
    const assignment = this.#byToken.get(token);
    if (assignment) this.#tries.stop(assignment, reason);
  }

  /** Resolves to the callback's error, or null. */
  async runCallback(callback: CallbackRecord): Promise<string | null> {
    const ending = await this.#run(this.#callbacks, {
      job: { kind: "callback", callback },
      hash: callback.bundle,
      timeoutMs: this.#settings.callbackTimeoutMs,
      logKey: callbackLogKey(callback),
    });
    return this.#masker.maskDeep(complaint(ending));
  }

  /** Imports the file afresh. So do later jobs: its packages, and what its top level reads, may have changed too. */
  async describe(bundle: Bundle): Promise<FileDescription> {
    for (const lane of [this.#tries, this.#callbacks, this.#loading]) lane.forget(bundle.file);
    const ending = await this.#run(this.#loading, {
      job: { kind: "describe" },
      hash: bundle.hash,
      bundle,
      timeoutMs: this.#settings.limits.loadTimeoutMs,
      logKey: null,
    });
    // Not a fact about the file, so it must not be stored as one.
    if (ending.kind === "stopped") throw new Error(`${bundle.file} was not loaded: ${ending.reason}.`);
    const description = fileDescription(ending, bundle);
    return { ...description, problems: this.#masker.maskDeep(description.problems) };
  }

  /** Resolves to why the DAG's `params` refuse `conf`, or null. */
  async checkConf(bundleHash: string, dagId: string, conf: JsonObject): Promise<string | null> {
    const ending = await this.#run(this.#loading, {
      job: { kind: "conf", dagId, conf },
      hash: bundleHash,
      timeoutMs: this.#settings.limits.loadTimeoutMs,
      logKey: null,
    });
    return this.#masker.maskDeep(complaint(ending));
  }

  /** Stops every job, and resolves when no process is left. */
  async close(): Promise<void> {
    await Promise.all([this.#tries.close(), this.#callbacks.close(), this.#loading.close()]);
  }

  #run<J extends Job>(
    lane: Lane,
    assignment: Omit<Assignment, "finish" | "job"> & { job: J },
  ): Promise<Ending<JobValues[J["kind"]]>> {
    // A person is waiting for the answer about a conf, perhaps while thousands of files are being loaded.
    const urgent = assignment.job.kind === "conf";
    return new Promise((resolve) => lane.submit({ ...assignment, finish: resolve as Assignment["finish"] }, urgent));
  }
}

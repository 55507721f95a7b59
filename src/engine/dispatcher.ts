import type { EngineOptions } from "../model/engine.ts";
import { isUserError } from "../model/errors.ts";
import type { Executor } from "../model/executor.ts";
import type { ExecutorName } from "../model/spec.ts";
import type { Placement, TryRequest, TryResult } from "../model/tries.ts";

/** A try that an executor has, until its result is committed. */
export interface SentTry {
  readonly token: string;
  readonly runKey: number;
  readonly executor: Executor | null;
  startedAt: number | undefined;
  worker: string | undefined;
}

/** `running` is stored this late, so that a short try costs no write between `queued` and its end. */
const RUNNING_DELAY_MS = 25;
/** The longest that a result waits for others to share its commit. */
const GATHER_MS = 2;

/** The engine's side of its executors. It outlasts a failed commit, since the tries that it has sent do. */
export class Dispatcher {
  readonly sent = new Map<string, SentTry>();
  /** Not yet committed, oldest first. */
  readonly results: TryResult[] = [];
  readonly #options: EngineOptions;
  readonly #wake: () => void;
  readonly #executors = new Map<ExecutorName, Executor>();
  readonly #tokenPrefix: string;
  #tokens = 0;
  #cancelDelay: (() => void) | undefined;
  #cancelGathering: (() => void) | undefined;
  /** The tokens of tries that no process has taken yet. */
  readonly #untaken = new Set<string>();
  /** Whether it is time to commit the results. */
  resultsDue = false;
  /** Whether it is time to store which tries have started. */
  startsDue = false;

  constructor(options: EngineOptions, wake: () => void) {
    this.#options = options;
    this.#wake = wake;
    const part = (): string => Math.floor(options.random() * 2 ** 48).toString(36);
    this.#tokenPrefix = `${part()}${part()}-`;
  }

  newToken(): string {
    return this.#tokenPrefix + (this.#tokens++).toString(36);
  }

  /** Whether this engine made the token. */
  made(token: string): boolean {
    return token.startsWith(this.#tokenPrefix);
  }

  /** The tries that would die with this process. */
  local(): SentTry[] {
    return [...this.sent.values()].filter(({ executor }) => !executor?.outlivesScheduler);
  }

  start(name: ExecutorName, request: TryRequest, placement: Placement): void {
    const executor = this.#executor(name);
    if (typeof executor === "string") return void this.refuse(request, "ExecutorError", executor, { fatal: false });
    this.#track(request.token, request.runKey, executor);
    executor.start(request, placement);
  }

  /** Fails a try that cannot be sent. */
  refuse({ token, runKey }: TryRequest, name: string, message: string, { fatal }: { fatal: boolean }): void {
    this.#track(token, runKey, null);
    this.#finished({ token, outcome: { kind: "failed", error: { name, message, stack: null, place: null }, fatal } });
  }

  /** Without its executor a try is left as it is: it may be alive, so it must not run again. */
  adopt(name: ExecutorName, token: string, runKey: number): void {
    const executor = this.#executor(name);
    if (typeof executor === "string") {
      this.#options.report(`A try on the ${name} executor cannot be followed. ${executor}`);
      return;
    }
    this.#track(token, runKey, executor);
    executor.adopt(token);
  }

  stop(token: string, reason: string): void {
    this.sent.get(token)?.executor?.stop(token, reason);
  }

  /** The first `count` results are committed. */
  acknowledge(count: number): void {
    for (const { token } of this.results.splice(0, count)) {
      const sent = this.sent.get(token);
      this.sent.delete(token);
      if (sent !== undefined) sent.executor?.acknowledge(token);
      else for (const executor of this.#executors.values()) executor.acknowledge(token);
    }
    this.#cancelGathering?.();
    this.#cancelGathering = undefined;
    this.resultsDue = false;
    if (this.results.length > 0) this.#gather();
  }

  async close(): Promise<void> {
    await Promise.allSettled(Array.from(this.#executors.values(), (executor) => executor.close()));
    this.#cancelDelay?.();
    this.#cancelGathering?.();
  }

  #track(token: string, runKey: number, executor: Executor | null): void {
    this.#untaken.add(token);
    this.sent.set(token, { token, runKey, executor, startedAt: undefined, worker: undefined });
  }

  /** The executor, or why it is not set up. */
  #executor(name: ExecutorName): Executor | string {
    let executor = this.#executors.get(name);
    if (executor !== undefined) return executor;
    try {
      executor = this.#options.executor(name);
    } catch (error) {
      if (isUserError(error)) return error.message;
      throw error;
    }
    this.#executors.set(name, executor);
    executor.connect({
      started: (token, worker) => this.#started(token, worker),
      finished: (result) => this.#finished(result),
    });
    return executor;
  }

  #started(token: string, worker: string | undefined): void {
    const sent = this.sent.get(token);
    if (sent === undefined) return;
    sent.startedAt ??= this.#options.clock.now();
    sent.worker = worker;
    this.#untaken.delete(token);
    this.#cancelDelay ??= this.#options.clock.after(RUNNING_DELAY_MS, () => {
      this.#cancelDelay = undefined;
      this.startsDue = true;
      this.#wake();
    });
  }

  #finished(result: TryResult): void {
    this.#untaken.delete(result.token);
    this.results.push(result);
    this.#gather();
  }

  /**
   * A commit costs as much as ten quick tries. While the executors have a backlog, they lose nothing if the next one
   * waits until most of that is done. With no backlog, a result goes at once.
   */
  #gather(): void {
    const flush = (): void => {
      this.resultsDue = true;
      this.#wake();
    };
    if (this.results.length >= 8 * this.#untaken.size) flush();
    else this.#cancelGathering ??= this.#options.clock.after(GATHER_MS, flush);
  }
}

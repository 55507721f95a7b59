import { url as debuggerUrl } from "node:inspector";
import { clearTimeout, setTimeout } from "node:timers";
import { type CallbackRecord, callbackLogKey } from "../model/callbacks.ts";
import type { Executor, ExecutorEvents } from "../model/executor.ts";
import type { Limits } from "../model/limits.ts";
import type { TryKey, TryNotes } from "../model/runs.ts";
import type { TaskServices } from "../model/task-services.ts";
import type { Clock } from "../model/time/clock.ts";
import { LONGEST_TIMER_MS } from "../model/time/clock.ts";
import { formatDuration } from "../model/time/duration.ts";
import type { TryOutcome, TryRequest } from "../model/tries.ts";
import { plainError } from "../processes/assignment.ts";
import { executeCallback } from "../runner/execute-callback.ts";
import { decideOnTimeout, executeTry } from "../runner/execute-try.ts";
import type { LoadedFile } from "../runner/loaded-file.ts";
import type { TryHost } from "../runner/try-host.ts";
import type { Callback } from "../sdk/callbacks.ts";
import { definitionOf } from "../sdk/definition.ts";
import { type TestedContext, UNSENT } from "../sdk/notifiers/notifier.ts";
import type { Director } from "./script.ts";

export interface OwnProcessOptions {
  loaded: LoadedFile;
  clock: Clock;
  limits: Limits;
  services(runKey: number): TaskServices;
  direct: Director;
  dagrunTimeoutMs: number | null;
  write(key: TryKey, text: string): void;
}

class Job implements TryHost {
  readonly services: TaskServices;
  readonly dagsFolder: string;
  readonly limits: Limits;
  readonly write: (text: string) => void;
  /** Its signal is made when it is first read, which is too dear to do for every try. */
  readonly #controller = new AbortController();
  aborted = false;
  notes: TryNotes | undefined;
  cancelWait = (): void => {};

  constructor({ services, loaded, limits, write }: OwnProcessOptions, key: TryKey) {
    this.services = services(key.runKey);
    this.dagsFolder = loaded.dagsFolder;
    this.limits = limits;
    this.write = (text) => write(key, text);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  abort(reason: DOMException): void {
    this.aborted = true;
    this.#controller.abort(reason);
  }

  note(notes: TryNotes): void {
    this.notes = { ...this.notes, ...notes };
  }
}

/**
 * Runs tries and callbacks in this process, whichever executor their task names.
 * User code takes no virtual time: the clock must wait while any runs.
 */
export class OwnProcess implements Executor {
  readonly outlivesScheduler = false;
  /** A script that threw. The try has failed, but the mistake is the test's. */
  mistake: unknown;
  readonly #options: OwnProcessOptions;
  readonly #jobs = new Map<string, Job>();
  #events: ExecutorEvents | undefined;
  #working = 0;
  #worked = false;
  #onQuiet = (): void => {};

  constructor(options: OwnProcessOptions) {
    this.#options = options;
  }

  connect(events: ExecutorEvents): void {
    this.#events = events;
  }

  start(request: TryRequest): void {
    const { clock, direct, loaded } = this.#options;
    const { token, timeoutMs } = request;
    const job = new Job(this.#options, request);
    this.#jobs.set(token, job);
    this.#events?.started(token);
    try {
      const { takesMs, outcome, body } = direct(request);
      const play = (): void => {
        if (outcome !== undefined) this.#finish(token, outcome);
        else this.#run(request, job, executeTry(loaded, request, job, body));
      };
      if (takesMs === 0) play();
      else if (takesMs < (timeoutMs ?? Infinity)) job.cancelWait = clock.after(takesMs, play);
      else this.#awaitTimeout(request, job);
    } catch (error) {
      this.mistake ??= error;
      this.#finish(token, { kind: "failed", error: plainError("Error", "its script failed"), fatal: true });
    }
  }

  adopt(): void {}

  stop(token: string, reason: string): void {
    this.#jobs.get(token)?.abort(new DOMException(reason, "AbortError"));
    this.#finish(token, { kind: "stopped", started: true });
  }

  acknowledge(): void {}

  async close(): Promise<void> {}

  /** Resolves to what it threw. A notifier only tells `unsent`, so it is called even when no other function is. */
  async callBack(callback: CallbackRecord, calls: boolean, unsent: (name: string) => void): Promise<string | null> {
    const release = this.#hold();
    const invoke = (call: Callback, context: TestedContext): unknown =>
      (calls || definitionOf(call) !== undefined) && call(Object.assign(context, { [UNSENT]: unsent }));
    const job = new Job(this.#options, callbackLogKey(callback));
    return executeCallback(this.#options.loaded, callback, job, invoke).finally(release);
  }

  /** Resolves when no user code is running, to whether any has run since the last call. */
  async quiet(): Promise<boolean> {
    if (this.#working > 0) await new Promise<void>((resolve) => (this.#onQuiet = resolve));
    const worked = this.#worked;
    this.#worked = false;
    return worked;
  }

  #hold(): () => void {
    let held = true;
    this.#working++;
    return () => {
      this.#worked = true;
      if (held && --this.#working === 0) this.#onQuiet();
      held = false;
    };
  }

  /** A body that has really taken as long as a timeout allows stops holding the clock, unless a debugger may be why. */
  #run(request: TryRequest, job: Job, outcome: Promise<TryOutcome>): void {
    const release = this.#hold();
    const limitMs = Math.min(request.timeoutMs ?? Infinity, this.#options.dagrunTimeoutMs ?? Infinity);
    const overdue = (): void => {
      if (debuggerUrl() !== undefined) return;
      this.#awaitTimeout(request, job);
      release();
    };
    const timer = limitMs < LONGEST_TIMER_MS ? setTimeout(overdue, limitMs) : undefined;
    void outcome.then((result) => {
      clearTimeout(timer);
      if (!job.aborted) this.#finish(request.token, result);
      release();
    });
  }

  #awaitTimeout(request: TryRequest, job: Job): void {
    const { clock, loaded } = this.#options;
    if (request.timeoutMs === null) return;
    const message = `Timed out after ${formatDuration(request.timeoutMs)} (executionTimeout).`;
    job.cancelWait = clock.after(request.timeoutMs, async () => {
      const release = this.#hold();
      const reason = new DOMException(message, "TimeoutError");
      job.abort(reason);
      const decision = await decideOnTimeout(loaded, request, job, reason);
      this.#finish(request.token, {
        kind: "failed",
        error: plainError(reason.name, message),
        timedOut: true,
        decision,
      });
      release();
    });
  }

  #finish(token: string, outcome: TryOutcome): void {
    const job = this.#jobs.get(token);
    if (job === undefined) return;
    this.#jobs.delete(token);
    job.cancelWait();
    this.#events?.finished({ token, outcome, notes: job.notes });
  }
}

import { callbackLogKey } from "../model/callbacks.ts";
import type { Bundle } from "../model/catalog.ts";
import type { Limits } from "../model/limits.ts";
import type { DoneMessage, Job, JobFailure, JobValues } from "../model/runner-messages.ts";
import type { TryKey, TryNotes } from "../model/runs.ts";
import type { TaskServices } from "../model/task-services.ts";
import type { PolicyDecision } from "../model/tries.ts";
import { checkConf } from "./check-conf.ts";
import { executeCallback } from "./execute-callback.ts";
import { decideOnTimeout, executeTry, hasRetryPolicy } from "./execute-try.ts";
import { readsOf } from "./import-bundle.ts";
import type { LoadedFile } from "./loaded-file.ts";
import type { PoolPipe } from "./pool-pipe.ts";
import { taskErrorOf } from "./task-error.ts";
import type { TryHost } from "./try-host.ts";

/** A job that spent longer than this with nothing to do was waiting for something outside. */
const WAITED_MS = 0.5;

/** What a job needs of its process. */
export interface JobHome {
  pipe: PoolPipe;
  services: TaskServices;
  dagsFolder: string;
  limits: Limits;
  print(job: RunningJob, text: string): void;
  /** Sends the job's last message. */
  report(done: DoneMessage): void;
}

/** One job, from its arrival to its last message. */
export class RunningJob {
  readonly hash: string;
  readonly #job: Job;
  readonly #home: JobHome;
  readonly #host: TryHost;
  #bundle: Bundle | undefined;
  #loaded: LoadedFile | undefined;
  #controller: AbortController | undefined;
  #abortReason: Error | undefined;
  #deciding: Promise<void> | undefined;
  #onSigterm: (() => void) | undefined;
  #idleAtStartMs = 0;
  #done: DoneMessage | undefined;
  #reported = false;

  constructor(job: Job, hash: string, home: JobHome) {
    this.hash = hash;
    this.#job = job;
    this.#home = home;
    this.#host = new JobHost(this, home);
  }

  get logKey(): TryKey | null {
    const job = this.#job;
    if (job.kind !== "try") return job.kind === "callback" ? callbackLogKey(job.callback) : null;
    const { runKey, taskId, mapIndex, tryNumber } = job.request;
    return { runKey, taskId, mapIndex, tryNumber };
  }

  /** Code that asks for this can be told to stop, and so is given time to. */
  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.#abortReason) this.#controller.abort(this.#abortReason);
      this.#outliveSigterm();
      this.#home.pipe.hold(true);
    }
    return this.#controller.signal;
  }

  /** Whether user code has a way to hear that it should stop. */
  get listens(): boolean {
    return this.#controller !== undefined || process.listenerCount("SIGTERM") > (this.#onSigterm ? 1 : 0);
  }

  note(notes: TryNotes): void {
    if (!this.#reported) this.#home.pipe.send({ type: "note", notes });
  }

  /** `file` is a promise while `bundle` is being imported. */
  async run(file: LoadedFile | Promise<LoadedFile>, bundle: Bundle | undefined): Promise<void> {
    this.#bundle = bundle;
    try {
      this.#loaded = file instanceof Promise ? await file : file;
      if (this.#done || this.#abortReason) return this.#finish({ type: "done" });
      this.#idleAtStartMs = performance.nodeTiming.idleTime;
      const value = await this.#perform(this.#loaded);
      this.#finish({ type: "done", value });
    } catch (error) {
      this.crash(error);
    }
  }

  /** Fails it with an error that its own code did not catch. Some of that code may still be running. */
  crash(error: unknown): void {
    if (this.#reported || this.#done?.failure) return;
    const failure: JobFailure = {
      error: taskErrorOf(error, this.#home.dagsFolder),
      loading: !this.#loaded,
      reads: this.#bundle && readsOf(this.#bundle),
    };
    this.#deciding ??= this.#decide(error).then((decision) => {
      failure.decision = decision;
    });
    this.#finish({ type: "done", failure, retire: true });
  }

  abort(reason: Error): void {
    if (this.#abortReason || this.#reported) return;
    this.#abortReason = reason;
    if (reason.name === "TimeoutError") {
      this.#deciding ??= this.#decide(reason).then((decision) => {
        if (decision) this.#home.pipe.send({ type: "decision", decision });
      });
    }
    this.#controller?.abort(reason);
    if (!this.listens) this.#finish({ type: "done" });
  }

  #perform(loaded: LoadedFile): Promise<JobValues[Job["kind"]]> {
    const job = this.#job;
    switch (job.kind) {
      case "try":
        // Its policy is asked about a timeout too.
        if (hasRetryPolicy(loaded, job.request)) this.#outliveSigterm();
        return executeTry(loaded, job.request, this.#host);
      case "callback":
        return executeCallback(loaded, job.callback, this.#host);
      case "conf":
        return checkConf(loaded, job.dagId, job.conf);
      case "describe":
        return import("./describe-bundle.ts").then(({ describeBundle }) =>
          describeBundle(loaded, this.#bundle as Bundle, this.#home.limits),
        );
    }
  }

  async #decide(error: unknown): Promise<PolicyDecision | undefined> {
    if (this.#job.kind !== "try" || !this.#loaded) return undefined;
    return decideOnTimeout(this.#loaded, this.#job.request, this.#host, error);
  }

  /** Without a handler, SIGTERM ends the process at once, even in a busy loop: right for code that cannot hear it. */
  #outliveSigterm(): void {
    if (this.#onSigterm || this.#reported) return;
    // The pool gives its reason just before it signals, so this one is heard only when someone else did.
    this.#onSigterm = () => void setImmediate(() => this.#hearOutsideSigterm());
    process.on("SIGTERM", this.#onSigterm);
  }

  #hearOutsideSigterm(): void {
    if (this.#abortReason) return;
    const reason = new DOMException("The process was sent SIGTERM.", "AbortError");
    if (!this.listens) this.crash(reason);
    this.#controller?.abort(reason);
  }

  #finish(done: DoneMessage): void {
    const first = !this.#done;
    if (first || done.failure) this.#done = done;
    if (!first) return;
    // A promise that it left to reject counts against it, and a stop that came while it blocked the thread is read.
    if (process.listenerCount("SIGTERM") === 0) setImmediate(() => this.#report());
    else setImmediate(() => setImmediate(() => this.#report()));
  }

  async #report(): Promise<void> {
    if (this.#deciding) await this.#deciding;
    const done = this.#done as DoneMessage;
    this.#reported = true;
    if (this.#abortReason) done.aborted = true;
    if (this.#abortReason || this.#controller?.signal.aborted) done.retire = true;
    if (performance.nodeTiming.idleTime - this.#idleAtStartMs > WAITED_MS) done.waited = true;
    this.#home.report(done);
    if (this.#onSigterm) process.off("SIGTERM", this.#onSigterm);
  }
}

/** The part of a job that its user code may reach. */
class JobHost implements TryHost {
  readonly services: TaskServices;
  readonly dagsFolder: string;
  readonly limits: Limits;
  readonly note: (notes: TryNotes) => void;
  readonly write: (text: string) => void;
  readonly #job: RunningJob;

  constructor(job: RunningJob, home: JobHome) {
    this.services = home.services;
    this.dagsFolder = home.dagsFolder;
    this.limits = home.limits;
    this.note = (notes) => job.note(notes);
    this.write = (text) => home.print(job, text);
    this.#job = job;
  }

  get signal(): AbortSignal {
    return this.#job.signal;
  }
}

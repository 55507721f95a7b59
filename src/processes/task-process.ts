import type { Bundle } from "../model/catalog.ts";
import { isUserError, messageOf } from "../model/errors.ts";
import { LIMIT_SETTINGS } from "../model/limits.ts";
import type { DoneMessage, RunnerMessage } from "../model/runner-messages.ts";
import type { TaskError } from "../model/runs.ts";
import type { TaskServices } from "../model/task-services.ts";
import type { SecretMasker } from "../model/text/secret-masker.ts";
import { systemClock } from "../model/time/clock.ts";
import { formatDuration } from "../model/time/duration.ts";
import { type Assignment, type Ending, plainError } from "./assignment.ts";
import { Child, type ChildOptions, type Exit } from "./child.ts";
import { exitError } from "./exit-error.ts";
import { lastWords } from "./last-words.ts";
import { ProcessLogs } from "./process-logs.ts";

const START_TIMEOUT_MS = 60_000;
/** A process keeps little of a file that it only described, and a new one costs as much as hundreds of files. */
const DRAFTS_PER_BUNDLE = 8;

export interface ProcessOptions extends ChildOptions {
  masker: SecretMasker;
  services: TaskServices;
}

export interface ProcessEvents {
  /** It can take a job. */
  free(process: TaskProcess): void;
  /** It will take no more jobs. May be repeated. */
  retired(process: TaskProcess): void;
  /** `untaken` is a job that it died too soon to see. */
  gone(process: TaskProcess, exit: Exit, untaken: Assignment | undefined): void;
}

/** A job in a process. */
interface Work {
  assignment: Assignment;
  sent: boolean;
  loading: boolean;
  cancelTimer: (() => void) | undefined;
  /** Known, but not to be reported until the process is gone. */
  ending: Ending | undefined;
  exitCall: TaskError | undefined;
}

/** The pool's side of one warm process, which runs one job at a time. */
export class TaskProcess {
  /** The hash of each bundle that it has been sent, and their entry files. */
  readonly bundles = new Set<string>();
  readonly files = new Set<string>();
  /** The only bundle that it may run, if importing that changed its `env` or `cwd`. */
  dedicatedTo: string | undefined;
  ready = false;
  retiring = false;
  /** Whether its last job spent time waiting. */
  waited = false;
  /** How many of the lane's reviews have seen it at its current job. */
  reviews = 0;
  idleSince = 0;
  readonly #options: ProcessOptions;
  readonly #events: ProcessEvents;
  readonly #child: Child;
  readonly #logs: ProcessLogs;
  readonly #startTimer: NodeJS.Timeout;
  #work: Work | undefined;

  constructor(options: ProcessOptions, events: ProcessEvents) {
    this.#options = options;
    this.#events = events;
    this.#logs = new ProcessLogs(options.settings, options.masker, (paused) => this.#child.setPaused(paused));
    this.#child = new Child(options, {
      output: (bytes) => this.#logs.write(bytes),
      message: (message) => this.#hear(message),
      exited: () => this.retire(),
      gone: (exit) => this.#gone(exit),
    });
    this.#startTimer = setTimeout(() => this.#child.kill(), START_TIMEOUT_MS);
  }

  get assignment(): Assignment | undefined {
    return this.#work?.assignment;
  }

  get loading(): boolean {
    return this.#work?.loading === true;
  }

  run(assignment: Assignment): void {
    const loading = !this.bundles.has(assignment.hash);
    const work: Work = {
      assignment,
      sent: false,
      loading,
      cancelTimer: undefined,
      ending: undefined,
      exitCall: undefined,
    };
    this.#work = work;
    this.reviews = 0;
    if (loading) void this.#sendWithBundle(work);
    else this.#send(work);
  }

  stop(reason: string): void {
    const work = this.#work;
    if (work?.sent) this.#interrupt(work, { kind: "stopped", reason, started: true }, "AbortError", reason);
    else if (work) this.#finish(work, { kind: "stopped", reason, started: false });
  }

  /** Ends it now if it has no job, and otherwise after that job. */
  retire(): void {
    this.retiring = true;
    this.#events.retired(this);
    if (!this.#work) this.#child.kill();
  }

  async #sendWithBundle(work: Work): Promise<void> {
    const { hash } = work.assignment;
    let bundle: Bundle | undefined;
    let failure: Ending = {
      kind: "failed",
      loading: true,
      error: plainError("Error", "Its code is no longer stored."),
    };
    try {
      bundle = work.assignment.bundle ?? (await this.#options.settings.bundle(hash));
    } catch (error) {
      failure = { kind: "lost", reason: `its code could not be read from the database: ${messageOf(error)}` };
    }
    if (this.#work !== work) return;
    if (bundle) this.#send(work, bundle);
    else this.#finish(work, failure);
  }

  #send(work: Work, bundle?: Bundle): void {
    const { assignment } = work;
    const { job, hash, started } = assignment;
    work.sent = true;
    if (bundle) {
      this.bundles.add(hash);
      this.files.add(bundle.file);
    }
    this.#logs.begin(assignment.logKey);
    this.#child.send({ type: "job", job, hash, bundle });
    this.#startClock(work);
    assignment.started = undefined;
    started?.();
  }

  #startClock(work: Work): void {
    work.cancelTimer?.();
    const { loading, assignment } = work;
    const limitMs = loading ? this.#options.settings.limits.loadTimeoutMs : assignment.timeoutMs;
    if (limitMs === null) return;
    work.cancelTimer = systemClock.after(limitMs, () => {
      const limit = formatDuration(limitMs);
      const message = loading
        ? `The file did not load within ${limit}. Move slow work from its top level into a task, or raise ${LIMIT_SETTINGS.loadTimeoutMs}.`
        : `Timed out after ${limit}${assignment.job.kind === "try" ? " (executionTimeout)" : ""}.`;
      const error = plainError("TimeoutError", message);
      this.#interrupt(work, { kind: "timed_out", loading, error }, "TimeoutError", message);
    });
  }

  #interrupt(work: Work, ending: Ending, name: "TimeoutError" | "AbortError", reason: string): void {
    if (work.ending) return;
    work.ending = ending;
    this.retire();
    this.#child.send({ type: "abort", name, reason });
    this.#child.terminate();
  }

  #hear(message: RunnerMessage): void {
    const work = this.#work;
    if (message.type === "done" && work) this.#done(work, message);
    else if (message.type === "call") void this.#answer(message);
    else if (message.type === "late") this.#logs.writeLate(message.key, message.text);
    else if (message.type === "retire") this.retire();
    else if (message.type === "ready") this.#becomeReady();
    else if (!work) return;
    else if (message.type === "loaded") this.#loaded(work, message.dedicated);
    else if (message.type === "note") work.assignment.notes = { ...work.assignment.notes, ...message.notes };
    else if (message.type === "exiting") work.exitCall = message.error;
    else if (message.type === "decision" && work.ending?.kind === "timed_out") work.ending.decision = message.decision;
  }

  #becomeReady(): void {
    clearTimeout(this.#startTimer);
    this.ready = true;
    if (!this.retiring) this.#events.free(this);
  }

  #loaded(work: Work, dedicated: boolean): void {
    const { hash, job } = work.assignment;
    if (dedicated) this.dedicatedTo = hash;
    const spent = dedicated && job.kind === "describe";
    const most = this.#options.settings.maxBundles * (job.kind === "describe" ? DRAFTS_PER_BUNDLE : 1);
    if (spent || this.bundles.size >= most) this.retire();
    work.loading = false;
    this.reviews = 0;
    this.#startClock(work);
  }

  async #answer({ id, service, argument }: RunnerMessage & { type: "call" }): Promise<void> {
    try {
      const value = await this.#options.services[service](argument as never);
      this.#child.send({ type: "answer", id, value });
    } catch (error) {
      const refusal = { message: messageOf(error), code: isUserError(error) ? error.code : null };
      this.#child.send({ type: "answer", id, refusal });
    }
  }

  #done(work: Work, { value = null, failure, aborted, waited, retire }: DoneMessage): void {
    this.waited = waited === true;
    const own: Ending = failure ? { kind: "failed", ...failure } : { kind: "answered", value };
    if (!retire && !this.retiring) {
      this.#finish(work, own);
      return;
    }
    // A job that ended before the abort reached it keeps its own ending.
    if (!aborted || !work.ending) work.ending = own;
    work.cancelTimer?.();
    this.retire();
    this.#child.kill();
  }

  #finish(work: Work, ending: Ending): void {
    work.cancelTimer?.();
    this.#work = undefined;
    this.#logs.end(work.assignment.logKey, lastWords(work.assignment.job, ending), () =>
      work.assignment.finish(ending),
    );
    if (this.retiring) this.#child.kill();
    else this.#events.free(this);
  }

  #gone(exit: Exit): void {
    clearTimeout(this.#startTimer);
    const work = this.#work;
    const untaken = work !== undefined && !work.ending && (!work.sent || exit.jobUnread);
    if (untaken) {
      work.cancelTimer?.();
      this.#work = undefined;
    } else if (work) {
      this.#finish(
        work,
        work.ending ?? { kind: "failed", loading: work.loading, error: work.exitCall ?? exitError(exit) },
      );
    }
    this.#logs.close();
    this.#events.gone(this, exit, untaken ? work.assignment : undefined);
  }
}

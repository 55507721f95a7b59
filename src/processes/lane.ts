import type { Assignment, Ending } from "./assignment.ts";
import type { Exit } from "./child.ts";
import { startError } from "./exit-error.ts";
import { processesToStart, REVIEW_MS } from "./growth.ts";
import { lastWords } from "./last-words.ts";
import { ProcessLogs } from "./process-logs.ts";
import { type ProcessEvents, type ProcessOptions, TaskProcess } from "./task-process.ts";

/** After a process could not start beside others that run, as when the machine is full. */
const START_BACKOFF_MS = 1000;
const CLOSING = "Millrace is shutting down";

/** A queue of jobs, and the processes that work it off: none at first, and none again once it has been idle. */
export class Lane {
  readonly #options: ProcessOptions;
  readonly #size: number;
  readonly #idleMs: number;
  readonly #processes = new Set<TaskProcess>();
  /** The longest idle first. The last is used first, so that those that are not needed time out. */
  #idle: TaskProcess[] = [];
  readonly #waiting: Assignment[] = [];
  #reviewTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #closed: Promise<void> | undefined;
  #onEmpty: (() => void) | undefined;

  readonly #events: ProcessEvents = {
    free: (process) => this.#offer(process),
    retired: (process) => {
      this.#idle = this.#idle.filter((other) => other !== process);
    },
    gone: (process, exit, untaken) => this.#remove(process, exit, untaken),
  };

  constructor(options: ProcessOptions, size: number, idleMs: number) {
    this.#options = options;
    this.#size = size;
    this.#idleMs = idleMs;
  }

  get processCount(): number {
    return this.#processes.size;
  }

  /** An `urgent` job goes ahead of those that wait. */
  submit(assignment: Assignment, urgent = false): void {
    if (this.#closed) {
      this.#endUnstarted(assignment, { kind: "stopped", reason: CLOSING, started: false });
      return;
    }
    const process = this.#takeIdle(assignment.hash);
    if (process) {
      process.run(assignment);
      return;
    }
    this.#waiting[urgent ? "unshift" : "push"](assignment);
    this.#attend();
  }

  warmUp(): void {
    if (this.#processes.size === 0 && !this.#closed) this.#start();
  }

  stop(assignment: Assignment, reason: string): void {
    const at = this.#waiting.indexOf(assignment);
    if (at === -1) {
      [...this.#processes].find((process) => process.assignment === assignment)?.stop(reason);
      return;
    }
    this.#waiting.splice(at, 1);
    this.#endUnstarted(assignment, { kind: "stopped", reason, started: false });
  }

  /** No later job gets a process in which this file has been imported. */
  forget(file: string): void {
    for (const process of this.#processes) {
      if (process.files.has(file)) process.retire();
    }
  }

  close(): Promise<void> {
    this.#closed ??= new Promise((resolve) => {
      this.#onEmpty = resolve;
      clearTimeout(this.#reviewTimer);
      clearTimeout(this.#idleTimer);
      for (const assignment of [...this.#waiting]) this.stop(assignment, CLOSING);
      for (const process of this.#processes) {
        process.retire();
        process.stop(CLOSING);
      }
      if (this.#processes.size === 0) resolve();
    });
    return this.#closed;
  }

  #takeIdle(hash: string): TaskProcess | undefined {
    let at = this.#idle.findLastIndex((process) => canRun(process, hash) && process.bundles.has(hash));
    if (at === -1) at = this.#idle.findLastIndex((process) => canRun(process, hash));
    return at === -1 ? undefined : this.#idle.splice(at, 1)[0];
  }

  #offer(process: TaskProcess): void {
    const next = this.#waiting[0];
    if (next && canRun(process, next.hash)) {
      this.#waiting.shift();
      process.run(next);
      return;
    }
    process.idleSince = performance.now();
    this.#idle.push(process);
    this.#idleTimer ??= setTimeout(() => this.#shrink(), this.#idleMs);
    this.#attend();
  }

  /** Sees to it that waiting jobs will get a process. */
  #attend(delayMs = REVIEW_MS): void {
    if (this.#waiting.length === 0) return;
    if (this.#processes.size === 0) this.#start();
    if (this.#processes.size >= this.#size && this.#idle.length === 0) return;
    this.#reviewTimer ??= setTimeout(() => this.#review(), delayMs);
  }

  #review(): void {
    this.#reviewTimer = undefined;
    // Processes that are idle although jobs wait are dedicated to other bundles.
    for (const assignment of this.#idle.length > 0 ? [...this.#waiting] : []) {
      const process = this.#takeIdle(assignment.hash);
      if (!process) continue;
      this.#waiting.splice(this.#waiting.indexOf(assignment), 1);
      process.run(assignment);
    }
    const working = [...this.#processes].filter((process) => !this.#idle.includes(process));
    for (const process of working) process.reviews++;
    const room = this.#size - this.#processes.size;
    const wanted = processesToStart(working, this.#waiting.length);
    for (let count = Math.min(wanted, room); count > 0; count--) this.#start();
    if (wanted > room) this.#idle[0]?.retire();
    this.#attend();
  }

  #start(): void {
    this.#processes.add(new TaskProcess(this.#options, this.#events));
  }

  #shrink(): void {
    const leftMs = (process: TaskProcess): number => process.idleSince + this.#idleMs - performance.now();
    for (const process of this.#idle.filter((idle) => leftMs(idle) <= 0)) process.retire();
    const [next] = this.#idle;
    this.#idleTimer = next && setTimeout(() => this.#shrink(), leftMs(next));
  }

  #remove(process: TaskProcess, exit: Exit, untaken: Assignment | undefined): void {
    this.#processes.delete(process);
    if (untaken) this.submit(untaken, true);
    if (this.#processes.size === 0) this.#onEmpty?.();
    if (process.ready || this.#closed) {
      this.#attend();
      return;
    }
    const error = startError(exit);
    if ([...this.#processes].some((other) => other.ready)) {
      this.#options.settings.onTrouble?.(this.#options.masker.mask(error.message));
    } else {
      for (const assignment of this.#waiting.splice(0)) {
        this.#endUnstarted(assignment, { kind: "failed", loading: false, error });
      }
    }
    clearTimeout(this.#reviewTimer);
    this.#reviewTimer = undefined;
    this.#attend(START_BACKOFF_MS);
  }

  #endUnstarted(assignment: Assignment, ending: Ending): void {
    const { settings, masker } = this.#options;
    new ProcessLogs(settings, masker).end(assignment.logKey, lastWords(assignment.job, ending), () =>
      assignment.finish(ending),
    );
  }
}

function canRun({ dedicatedTo }: TaskProcess, hash: string): boolean {
  return dedicatedTo === undefined || dedicatedTo === hash;
}

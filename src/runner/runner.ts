import { AsyncLocalStorage } from "node:async_hooks";
import { syncBuiltinESMExports } from "node:module";
import type { Bundle } from "../model/catalog.ts";
import type { Limits } from "../model/limits.ts";
import type { DoneMessage, PoolMessage, RunnerSetup } from "../model/runner-messages.ts";
import type { TaskServices } from "../model/task-services.ts";
import { captureOutput } from "./capture-output.ts";
import { importBundle } from "./import-bundle.ts";
import { collect, type LoadedFile } from "./loaded-file.ts";
import { type PoolPipe, writeOutput } from "./pool-pipe.ts";
import { RemoteServices } from "./remote-services.ts";
import { type JobHome, RunningJob } from "./running-job.ts";
import { watchSurroundings } from "./surroundings.ts";
import { taskErrorOf } from "./task-error.ts";
import { watchChildren } from "./watch-children.ts";

const MEMORY_SAMPLE_MS = 100;

/** Who started the code that is running: a job, or the top level of the bundle with this hash. */
type Owner = RunningJob | string;

/** The inside of a task process. It runs one job at a time, and keeps what each leaves behind away from the next. */
export class Runner implements JobHome {
  readonly pipe: PoolPipe;
  readonly services: TaskServices;
  readonly dagsFolder: string;
  readonly limits: Limits;
  readonly #maxMemoryBytes: number;
  readonly #remote: RemoteServices;
  readonly #owners = new AsyncLocalStorage<Owner>();
  readonly #files = new Map<string, LoadedFile>();
  readonly #surroundings = watchSurroundings();
  readonly #children = watchChildren((id, alive) => this.pipe.sendGroup(id, alive));
  #current: RunningJob | undefined;
  #memorySampledAt = Number.NEGATIVE_INFINITY;

  constructor(pipe: PoolPipe, setup: RunnerSetup) {
    this.pipe = pipe;
    this.dagsFolder = setup.dagsFolder;
    this.limits = setup.limits;
    this.#maxMemoryBytes = setup.maxMemoryBytes;
    this.#remote = new RemoteServices(pipe);
    this.services = this.#remote.services;
    captureOutput(
      (bytes) => this.print(this.#owners.getStore(), bytes),
      () => pipe.send({ type: "retire" }),
    );
    process.on("uncaughtException", (error) => this.#uncaught(error));
    this.#guardExit();
    this.#watchForStuckJobs(setup.stuckCheckMs);
    syncBuiltinESMExports();
  }

  hear(message: Exclude<PoolMessage, { type: "setup" }>): void {
    if (message.type === "job") this.#start(message);
    else if (message.type === "answer") this.#remote.hear(message);
    else this.#asCurrent((job) => job.abort(new DOMException(message.reason, message.name)));
  }

  print(owner: Owner | undefined, output: Buffer | string): void {
    if (this.#isCurrent(owner)) {
      writeOutput(typeof output === "string" ? Buffer.from(output) : output);
      return;
    }
    const key = typeof owner === "object" && owner.logKey;
    if (key) this.pipe.send({ type: "late", key, text: output.toString() });
  }

  report(done: DoneMessage): void {
    if (this.#surroundings.takeChanged() || this.#children.leftAny() || this.#isBloated()) done.retire = true;
    this.#current = undefined;
    this.pipe.hold(true);
    this.pipe.send(done);
  }

  #start({ job, hash, bundle }: PoolMessage & { type: "job" }): void {
    const running = new RunningJob(job, hash, this);
    this.#current = running;
    // A top-level `await` that cannot settle is told at once: someone has just saved that file.
    if (job.kind === "describe") this.pipe.hold(false);
    const file = bundle ? this.#owners.run(hash, () => this.#import(bundle)) : (this.#files.get(hash) as LoadedFile);
    void this.#owners.run(running, () => running.run(file, bundle));
  }

  async #import(bundle: Bundle): Promise<LoadedFile> {
    const file = collect(await importBundle(bundle, this.dagsFolder, this.limits), bundle.file, this.dagsFolder);
    // No later job can name a draft.
    if (!bundle.draft) this.#files.set(bundle.hash, file);
    this.pipe.send({ type: "loaded", dedicated: this.#surroundings.takeChanged() });
    return file;
  }

  #isCurrent(owner: Owner | undefined): boolean {
    return owner === undefined || owner === this.#current || owner === this.#current?.hash;
  }

  #asCurrent(action: (job: RunningJob) => void): void {
    if (this.#current) this.#owners.run(this.#current, action, this.#current);
  }

  #isBloated(): boolean {
    const now = performance.now();
    if (now - this.#memorySampledAt < MEMORY_SAMPLE_MS) return false;
    this.#memorySampledAt = now;
    return process.memoryUsage.rss() > this.#maxMemoryBytes;
  }

  #uncaught(error: unknown): void {
    const owner = this.#owners.getStore();
    if (this.#current && this.#isCurrent(owner)) {
      this.#asCurrent((job) => job.crash(error));
      return;
    }
    const { stack, message } = taskErrorOf(error, this.dagsFolder);
    this.print(owner, `After this try had ended, its code threw:\n${stack ?? message}\n`);
    this.pipe.send({ type: "retire" });
  }

  #guardExit(): void {
    const { exit } = process;
    process.exit = (code) => {
      const error = new Error(`process.exit(${code ?? process.exitCode ?? 0}) was called before there was a result.`);
      error.name = "ProcessExitError";
      // The process is another job's by now, so only the caller's own code is ended.
      if (!this.#isCurrent(this.#owners.getStore()))
        throw Object.assign(error, { message: "process.exit was called." });
      this.pipe.send({ type: "exiting", error: taskErrorOf(error, this.dagsFolder) });
      return exit(code ?? process.exitCode);
    };
  }

  /** Once the pipe lets go, Node itself tells us whether a job has a timer, a socket or anything else to wake it. */
  #watchForStuckJobs(everyMs: number): void {
    let seen: RunningJob | undefined;
    setInterval(() => {
      if (seen && seen === this.#current && !seen.listens && !this.#remote.waiting) this.pipe.hold(false);
      seen = this.#current;
    }, everyMs).unref();
    process.on("beforeExit", () => {
      this.pipe.hold(true);
      const error = new Error(
        "It awaits a promise that can never settle: no timer, socket or child process is left to settle it.",
      );
      this.#asCurrent((job) => job.crash(Object.assign(error, { stack: `Error: ${error.message}` })));
    });
  }
}

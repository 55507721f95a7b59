import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../model/errors.ts";
import { type PoolMessage, REQUEST_FD } from "../model/runner-messages.ts";
import { signalGroup } from "../model/system/process-table.ts";
import { FrameReader, type StreamListener } from "./frame-reader.ts";
import type { OrphanGuard } from "./orphan-guard.ts";
import type { PoolSettings } from "./pool-options.ts";
import { groupGone } from "./process-group.ts";

/** How long the pipes of a dead process are read when a daemon that it started keeps them open. */
const DRAIN_MS = 100;
/** Enough to hold what Node prints when it crashes. */
const TAIL_BYTES = 8192;
/** Each piece keeps alive the whole chunk that it came in. */
const TAIL_PIECES = 16;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** The last of what it printed, or why it could not be spawned. */
  tail: string;
  /** It never read the job that it was sent last. */
  jobUnread: boolean;
}

export interface ChildListener extends StreamListener {
  /** The process itself has ended. Its children may still run, and its output may still arrive. */
  exited(): void;
  /** Nothing of it runs any more, and all that it wrote has been passed on. */
  gone(exit: Exit): void;
}

export interface ChildOptions {
  settings: PoolSettings;
  env: NodeJS.ProcessEnv;
  guard: OrphanGuard;
}

/** One Node process at the head of a process group, with its pipes. */
export class Child {
  readonly #options: ChildOptions;
  readonly #listener: ChildListener;
  /** Its own group, and those of the detached children that it has now. */
  readonly #groups = new Set<number>();
  #process: ChildProcess | undefined;
  #requests: Socket | undefined;
  #output: Socket | undefined;
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #jobSentLast = false;
  #requestsUnread = false;
  #draining = false;
  #killTimer: NodeJS.Timeout | undefined;

  constructor(options: ChildOptions, listener: ChildListener) {
    this.#options = options;
    this.#listener = listener;
    const notSpawned = (error: unknown): void => {
      listener.exited();
      listener.gone({ code: null, signal: null, tail: messageOf(error), jobUnread: true });
    };
    try {
      // Node cannot give a child one pipe as both stdout and stderr, and two would lose the order of lines.
      const child = spawn("/bin/sh", ["-c", 'exec "$@" 2>&1', "sh", process.execPath, options.settings.runnerPath], {
        detached: true,
        env: options.env,
        stdio: ["ignore", "pipe", "ignore", "pipe"],
      });
      if (child.pid === undefined) child.on("error", notSpawned);
      else this.#connect(child, child.pid);
    } catch (error) {
      setImmediate(notSpawned, error);
    }
  }

  send(message: PoolMessage): void {
    this.#jobSentLast = message.type === "job";
    if (this.#requests?.writable) this.#requests.write(`${JSON.stringify(message)}\n`);
    else this.#requestsUnread = true;
  }

  /** While paused, the process blocks as soon as its pipe is full. */
  setPaused(paused: boolean): void {
    if (paused && !this.#draining) this.#output?.pause();
    else this.#output?.resume();
  }

  /** SIGTERM for all of it now, and SIGKILL after the grace period. */
  terminate(): void {
    if (this.#killTimer || this.#groups.size === 0) return;
    this.#signal("SIGTERM");
    this.#killTimer = setTimeout(() => this.#signal("SIGKILL"), this.#options.settings.killGraceMs);
  }

  /** Ends the Node process at once. Its children still get their grace period. */
  kill(): void {
    this.#process?.kill("SIGKILL");
  }

  #signal(signal: NodeJS.Signals): void {
    for (const group of this.#groups) signalGroup(group, signal);
  }

  #track(group: number, alive: boolean): void {
    this.#groups[alive ? "add" : "delete"](group);
    this.#options.guard[alive ? "add" : "remove"](group);
  }

  #connect(child: ChildProcess, pid: number): void {
    const requests = child.stdio[REQUEST_FD] as Socket;
    const output = child.stdout as Socket;
    this.#process = child;
    this.#requests = requests;
    this.#output = output;
    this.#track(pid, true);

    const marker = `\x1e${randomUUID().slice(-12)}`;
    const reader = new FrameReader(marker, {
      output: (bytes) => {
        this.#keepTail(bytes);
        this.#listener.output(bytes);
      },
      message: (message) => {
        // Whatever the process says, it may be saying about the job.
        this.#jobSentLast &&= message.type === "late" || message.type === "retire";
        if (message.type === "group") this.#track(message.id, message.alive);
        else this.#listener.message(message);
      },
    });
    output.on("data", (chunk: Buffer) => {
      try {
        reader.push(chunk);
      } catch (error) {
        // Nothing that a task process writes may bring the scheduler down.
        this.#options.settings.onTrouble?.(`A task process sent a broken message: ${messageOf(error)}`);
        this.kill();
      }
    });
    output.on("error", () => this.kill());
    // A socket fails, rather than ends, exactly when its other end was closed before all had been read from it.
    requests.on("error", () => {
      this.#requestsUnread = true;
    });
    requests.resume();
    // Only `kill` can still fail, on a process that is ending anyway.
    child.on("error", () => {});
    const closed = Promise.all([requests, output].map((pipe) => new Promise((resolve) => pipe.on("close", resolve))));
    child.on("exit", (code, signal) => void this.#windUp(code, signal, closed));

    const { dagsFolder, limits, maxMemoryBytes, stuckCheckMs } = this.#options.settings;
    this.send({ type: "setup", marker, dagsFolder, limits, maxMemoryBytes, stuckCheckMs });
  }

  #keepTail(bytes: Buffer): void {
    if (this.#tailBytes > 2 * TAIL_BYTES || this.#tail.length > TAIL_PIECES) {
      const joined = Buffer.concat(this.#tail).subarray(-TAIL_BYTES);
      this.#tail = [joined];
      this.#tailBytes = joined.length;
    }
    const end = bytes.subarray(-TAIL_BYTES);
    this.#tail.push(end);
    this.#tailBytes += end.length;
  }

  async #windUp(code: number | null, signal: NodeJS.Signals | null, closed: Promise<unknown>): Promise<void> {
    this.#listener.exited();
    this.terminate();
    await this.#groupsGone();

    this.#draining = true;
    this.setPaused(false);
    await new Promise((resolve) => {
      const timer = setTimeout(() => resolve(nextTurn()), DRAIN_MS);
      void closed.then(() => resolve(clearTimeout(timer)));
    });
    this.#output?.destroy();
    this.#requests?.destroy();
    // The last of its output may have told of more groups.
    this.#signal("SIGKILL");
    await this.#groupsGone();
    clearTimeout(this.#killTimer);

    const tail = Buffer.concat(this.#tail).toString();
    this.#listener.gone({ code, signal, tail, jobUnread: this.#jobSentLast && this.#requestsUnread });
  }

  async #groupsGone(): Promise<void> {
    for (const group of this.#groups) {
      await groupGone(group);
      this.#track(group, false);
    }
  }
}

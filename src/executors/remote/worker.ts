import { randomUUID } from "node:crypto";
import type { WorkerRecord } from "../../model/remote.ts";
import type { Store } from "../../model/store.ts";
import type { TryRequest, TryResult } from "../../model/tries.ts";
import { POOL_DEFAULTS, type PoolOptions } from "../../processes/pool-options.ts";
import type { ProcessPool } from "../../processes/process-pool.ts";
import { Batches } from "./batches.ts";
import { Lease } from "./lease.ts";
import { outageOf } from "./outage.ts";
import { type PatientLogs, patientLogs } from "./patient-logs.ts";
import { beatMsOf } from "./timing.ts";

export interface WorkerOptions extends Pick<WorkerRecord, "name" | "queues" | "capacity" | "timeoutMs"> {
  store: Pick<Store, "remote" | "logs" | "onHint">;
  openPool(options: Pick<PoolOptions, "size" | "logs" | "killGraceMs">): ProcessPool;
  report(message: string): void;
}

interface Held {
  /** Set once it is claimed and its pool has it. */
  running?: Promise<void>;
  /** Why it is being stopped, if the scheduler did not ask for that. */
  lostBecause?: string;
}

/** Claims tries in the store, runs them in a pool, and leaves their results there. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #identity: Pick<WorkerRecord, "id" | "name" | "startedAt">;
  readonly #held = new Map<string, Held>();
  readonly #pool: ProcessPool;
  readonly #lease: Lease;
  readonly #claims: Batches<string>;
  readonly #chunks: PatientLogs;
  readonly #results: Batches<TryResult>;
  readonly #beats: Batches;
  readonly #stops: Batches;
  #beatCount = 0;
  #draining = false;
  readonly #onChange: (() => void)[] = [];
  #disconnect: (() => void) | undefined;

  constructor(options: WorkerOptions) {
    const { store, name, timeoutMs, report } = options;
    const id = randomUUID();
    const failure = outageOf("Using the database", report);
    this.#options = options;
    this.#identity = { id, name, startedAt: Date.now() };
    this.#claims = new Batches((tokens) => this.#claim(tokens), failure);
    this.#chunks = patientLogs(store.logs, failure);
    this.#results = new Batches((results) => store.remote.finish(id, results), failure);
    this.#beats = new Batches(() => this.#beat(), failure);
    this.#stops = new Batches(() => this.#obeyStops(), failure);
    this.#lease = new Lease(timeoutMs, () => {
      if (this.#held.size > 0) report("Stopping all tries: without heartbeats, they will be given to other workers.");
      this.#abandon(`its worker, ${name}, could not reach the database`);
    });
    this.#pool = options.openPool({
      size: options.capacity,
      logs: this.#chunks,
      killGraceMs: Math.min(POOL_DEFAULTS.killGraceMs, beatMsOf(timeoutMs)),
    });
  }

  get hasRoom(): boolean {
    return this.#held.size < this.#options.capacity && this.#lease.valid && !this.#draining;
  }

  /** Resolves after its first heartbeat. */
  async start(): Promise<void> {
    this.#pool.warmUp();
    const unlisten = this.#options.store.onHint("stops", () => void this.#stops.add());
    const timer = setInterval(() => {
      void this.#beats.add();
      void this.#stops.add();
    }, beatMsOf(this.#options.timeoutMs));
    this.#disconnect = () => {
      unlisten();
      clearInterval(timer);
    };
    await this.#beats.add();
  }

  /** Resolves when it has room, or never will again. */
  room(): Promise<void> {
    return this.#until(() => this.hasRoom || this.#draining);
  }

  /** Runs the try, unless it is another worker's or has ended. Resolves when its result is stored. */
  async take(token: string): Promise<void> {
    if (this.#held.has(token) || this.#draining) return;
    const held: Held = {};
    this.#held.set(token, held);
    await this.#claims.add(token);
    await held.running;
    this.#held.delete(token);
    this.#changed();
  }

  /** Takes no more tries, and resolves when it has finished those that it has and signed off. */
  async drain(): Promise<void> {
    this.#draining = true;
    this.#changed();
    if (this.#held.size > 0) void this.#beats.add();
    await this.#until(() => this.#held.size === 0);
    this.#disconnect?.();
    await Promise.all([this.#pool.close(), this.#beats.close(), this.#stops.close(), this.#chunks.close()]);
    this.#lease.release();
    // If this fails, the missing heartbeats say the same.
    await this.#options.store.remote.leave(this.#identity.id, this.#stoppedReason).catch(() => {});
  }

  /** Hurries a drain: its tries are stopped and count as lost, and it no longer waits for the database. */
  interrupt(): void {
    this.#draining = true;
    for (const batches of [this.#claims, this.#chunks, this.#results, this.#beats]) void batches.close();
    this.#abandon(this.#stoppedReason);
  }

  get #stoppedReason(): string {
    return `its worker, ${this.#identity.name}, was stopped`;
  }

  #changed(): void {
    for (const wake of this.#onChange.splice(0)) wake();
  }

  async #until(holds: () => boolean): Promise<void> {
    while (!holds()) await new Promise<void>((resolve) => this.#onChange.push(resolve));
  }

  #abandon(reason: string): void {
    for (const [token, held] of this.#held) {
      held.lostBecause ??= reason;
      this.#pool.stop(token, reason);
    }
  }

  async #beat(): Promise<void> {
    const { store, queues, capacity, timeoutMs } = this.#options;
    const state = { running: this.#held.size, draining: this.#draining, seenAt: Date.now(), beats: ++this.#beatCount };
    await this.#lease.renew(() => store.remote.beat({ ...this.#identity, queues, capacity, timeoutMs, ...state }));
    this.#changed();
  }

  async #claim(tokens: string[]): Promise<void> {
    for (const request of await this.#options.store.remote.claim(this.#identity, tokens)) {
      const held = this.#held.get(request.token) as Held;
      held.running = this.#run(request, held);
    }
  }

  async #run(request: TryRequest, held: Held): Promise<void> {
    const { token } = request;
    const allowed = this.#lease.valid && held.lostBecause === undefined;
    const result: TryResult = allowed
      ? await this.#pool.runTry(request)
      : { token, outcome: { kind: "stopped", started: false } };
    if (result.outcome.kind === "stopped" && result.outcome.started && held.lostBecause) {
      result.outcome = { kind: "lost", reason: held.lostBecause };
    }
    await this.#chunks.settled();
    await this.#results.add(result);
  }

  async #obeyStops(): Promise<void> {
    // A claim that is on its way may be for a try whose stop has just been hinted.
    await this.#claims.settled();
    const running = [...this.#held].filter(([, held]) => held.running);
    if (running.length === 0) return;
    const rows = await this.#options.store.remote.held(this.#identity.id);
    const stops = new Map(rows.map(({ token, stop }) => [token, stop]));
    for (const [token] of running) {
      const stop = stops.get(token);
      if (stop !== null) this.#pool.stop(token, stop ?? "the scheduler has given it up");
    }
  }
}

import type { Executor, ExecutorEvents } from "../../model/executor.ts";
import type { Delivery, RemoteChange, RemoteStore } from "../../model/remote.ts";
import type { ExecutorName } from "../../model/spec.ts";
import type { Store } from "../../model/store.ts";
import { formatDuration } from "../../model/time/duration.ts";
import type { Placement, TryRequest, TryResult } from "../../model/tries.ts";
import { Batches } from "./batches.ts";
import { brokenCarrier, type Carrier, type CarrierHost } from "./carrier.ts";
import { type FailureListener, outageOf } from "./outage.ts";
import { SilentWorkers } from "./silent-workers.ts";
import { beatMsOf } from "./timing.ts";

export interface RemoteOptions {
  name: ExecutorName;
  store: Pick<Store, "remote" | "onHint">;
  workerTimeoutMs: number;
  openCarrier(host: CarrierHost): Promise<Carrier>;
  report(message: string): void;
}

/** How far a try has come, as the engine has been told. */
type Phase = "sending" | "sent" | "started" | "finished";

/** The scheduler's side of tries that run elsewhere. All that matters is in the store, so any leader can go on. */
export class RemoteExecutor implements Executor {
  readonly outlivesScheduler = true;
  readonly #options: RemoteOptions;
  readonly #remote: RemoteStore;
  readonly #phases = new Map<string, Phase>();
  readonly #silent = new SilentWorkers();
  readonly #changes: Batches<RemoteChange>;
  readonly #deliveries: Batches<Delivery>;
  readonly #looks: Batches;
  readonly #rounds: Batches;
  readonly #reviews: Batches;
  #events: ExecutorEvents | undefined;
  #carrier: Promise<Carrier> | undefined;
  #disconnect: (() => void) | undefined;

  constructor(options: RemoteOptions) {
    const outage = (what: string): FailureListener =>
      outageOf(`${what} for the ${options.name} executor`, options.report);
    this.#options = options;
    this.#remote = options.store.remote;
    this.#changes = new Batches((changes) => this.#write(changes), outage("Storing tries"));
    this.#looks = new Batches(() => this.#look(), outage("Reading results"));
    const periodic = { patient: false };
    this.#deliveries = new Batches((deliveries) => this.#deliver(deliveries), outage("Delivering tries"), periodic);
    this.#rounds = new Batches(() => this.#round(), outage("Reading heartbeats"), periodic);
    this.#reviews = new Batches(() => this.#review(), outage("Looking at the cluster"), periodic);
  }

  connect(events: ExecutorEvents): void {
    this.#events = events;
    const unlisten = this.#options.store.onHint("results", () => void this.#looks.add());
    const timer = setInterval(() => {
      for (const duty of [this.#looks, this.#rounds, this.#reviews]) void duty.add();
    }, beatMsOf(this.#options.workerTimeoutMs));
    this.#disconnect = () => {
      unlisten();
      clearInterval(timer);
    };
    void this.#rounds.add();
  }

  start(request: TryRequest, placement: Placement): void {
    const { token, dagId, runId, runKey, taskId, mapIndex, tryNumber } = request;
    const delivery = { token, dagId, runId, runKey, taskId, mapIndex, tryNumber, ...placement };
    this.#phases.set(token, "sending");
    void this.#changes.add({ kind: "send", executor: this.#options.name, delivery, request });
  }

  adopt(token: string): void {
    if (this.#phases.get(token) === "sending") return;
    this.#phases.set(token, "sent");
    void this.#looks.add();
  }

  stop(token: string, reason: string): void {
    void this.#changes.add({ kind: "stop", token, reason });
  }

  acknowledge(token: string): void {
    this.#phases.delete(token);
    void this.#changes.add({ kind: "forget", token });
  }

  /** Its tries go on, for the next leader to adopt. */
  async close(): Promise<void> {
    this.#disconnect?.();
    this.#events = undefined;
    await Promise.all([this.#looks.close(), this.#rounds.close(), this.#changes.close(), this.#reviews.close()]);
    await this.#deliveries.close();
    if (this.#carrier) await this.#reviews.add();
    await this.#changes.settled();
    await (await this.#carrier)?.close();
  }

  #settle(result: TryResult, deadWorker?: string): void {
    void this.#changes.add({ kind: "settle", result, deadWorker });
  }

  async #openCarrier(): Promise<Carrier> {
    if (this.#carrier) return this.#carrier;
    const host: CarrierHost = { installation: await this.#remote.installation(), settle: this.#settle.bind(this) };
    this.#carrier ??= this.#options.openCarrier(host).catch((error) => brokenCarrier(error, host));
    return this.#carrier;
  }

  async #write(changes: RemoteChange[]): Promise<void> {
    await this.#remote.change(changes);
    for (const change of changes) {
      if (change.kind === "send" && this.#phases.has(change.request.token)) {
        this.#phases.set(change.request.token, "sent");
        void this.#deliveries.add(change.delivery);
      } else if (change.kind !== "forget") {
        void this.#looks.add();
      }
    }
  }

  async #deliver(deliveries: Delivery[]): Promise<void> {
    const unclaimed = new Map(deliveries.map((delivery) => [delivery.token, delivery]));
    const carrier = await this.#openCarrier();
    await carrier.deliver([...unclaimed.values()].filter(({ token }) => this.#phases.get(token) === "sent"));
  }

  async #look(): Promise<void> {
    const tokens = [...this.#phases.keys()].filter((token) => this.#isOut(token));
    if (tokens.length === 0 || !this.#events) return;
    const found = new Map((await this.#remote.progress(tokens)).map((progress) => [progress.token, progress]));
    for (const token of tokens) {
      const progress = found.get(token);
      if (progress?.worker && this.#phases.get(token) === "sent") {
        this.#phases.set(token, "started");
        this.#events?.started(token, progress.worker);
      }
      // No leader can send it any more: a deposed one's writes are refused.
      const result: TryResult | null = progress
        ? progress.result
        : { token, outcome: { kind: "stopped", started: false } };
      if (result === null || !this.#isOut(token)) continue;
      this.#phases.set(token, "finished");
      this.#events?.finished(result);
    }
  }

  #isOut(token: string): boolean {
    const phase = this.#phases.get(token);
    return phase === "sent" || phase === "started";
  }

  async #round(): Promise<void> {
    const askedAt = performance.now();
    const workers = await this.#remote.workers();
    for (const worker of this.#silent.among(workers, askedAt, performance.now())) {
      const reason = `its worker, ${worker.name}, gave no heartbeat for ${formatDuration(worker.timeoutMs)}`;
      void this.#changes.add({ kind: "bury", workerId: worker.id, beats: worker.beats, reason });
    }
    const known = new Set(workers.map(({ id }) => id));
    for (const { token, delivery, workerId, wanted } of await this.#remote.tries(this.#options.name)) {
      if (!wanted && !this.#phases.has(token)) {
        // Left by a leader that died between a commit and its acknowledgement.
        this.stop(token, "its task has moved on");
        this.acknowledge(token);
      } else if (delivery) {
        void this.#deliveries.add(delivery);
      } else if (workerId !== null && !known.has(workerId)) {
        // Its claim arrived after its worker was buried, or the worker is new: the store tells which.
        void this.#changes.add({ kind: "bury", workerId, beats: 0, reason: "its worker has gone" });
      }
    }
  }

  async #review(): Promise<void> {
    const carrier = await this.#openCarrier();
    await carrier.review?.(() => this.#remote.tries(this.#options.name));
  }
}

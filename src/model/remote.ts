import type { TryKey } from "./runs.ts";
import type { ExecutorName } from "./spec.ts";
import type { Placement, TryRequest, TryResult } from "./tries.ts";

/** What a queue or a cluster needs to know of a try. The rest is for whoever claims it. */
export interface Delivery extends TryKey, Placement {
  token: string;
  dagId: string;
  runId: string;
}

export interface WorkerRecord {
  /** New for each process. */
  id: string;
  /** For people. */
  name: string;
  /** None for a Pod, which runs the one try that it was made for. */
  queues: string[];
  /** The most tries at once. */
  capacity: number;
  running: number;
  /** It takes no more tries, and ends when those that it has do. */
  draining: boolean;
  startedAt: number;
  /** By its own clock, and so only for display. */
  seenAt: number;
  /** Rises with each heartbeat. */
  beats: number;
  /** This long after its last heartbeat, it has stopped its tries. */
  timeoutMs: number;
}

export type WorkerView = Omit<WorkerRecord, "id" | "beats" | "timeoutMs">;

export interface TryProgress {
  token: string;
  /** The name of the worker that has claimed it. */
  worker: string | null;
  result: TryResult | null;
}

export interface RemoteTry {
  token: string;
  /** While it waits for a claim. */
  delivery: Delivery | null;
  /** From its claim until its result. */
  workerId: string | null;
  /** Whether its instance still has its token. */
  wanted: boolean;
}

/** The scheduler's changes. Each may be repeated, and none touches a try that has a result. */
export type RemoteChange =
  | { kind: "send"; executor: ExecutorName; delivery: Delivery; request: TryRequest }
  /** One that nobody has claimed ends at once. */
  | { kind: "stop"; token: string; reason: string }
  /** Only if nobody has claimed it, or the worker of this name has. */
  | { kind: "settle"; result: TryResult; deadWorker?: string }
  /** Removes a worker unless its `beats` have changed. Its tries are lost. */
  | { kind: "bury"; workerId: string; beats: number; reason: string }
  | { kind: "forget"; token: string };

/** Where a scheduler and its remote workers meet. Delivery may repeat or drop, so a try belongs to whoever claims it here. */
export interface RemoteStore {
  /** Random, and the same for all who share this database. Keeps installations apart in one Redis or cluster. */
  installation(): Promise<string>;
  /** Only for the leader. Hints `stops` if there are any. */
  change(changes: RemoteChange[]): Promise<void>;
  /** Of those that exist. */
  progress(tokens: string[]): Promise<TryProgress[]>;
  tries(executor: ExecutorName): Promise<RemoteTry[]>;
  /** By name. Those that have died are among them until a scheduler buries them. */
  workers(): Promise<WorkerRecord[]>;

  /** Gives those that are now this worker's, even if they were before. Hints `results`. */
  claim(worker: Pick<WorkerRecord, "id" | "name">, tokens: string[]): Promise<TryRequest[]>;
  /** Keeps the results of tries that are still this worker's. Hints `results`. */
  finish(workerId: string, results: TryResult[]): Promise<void>;
  beat(worker: WorkerRecord): Promise<void>;
  /** A worker's unfinished tries, and why each is to be stopped, if it is. */
  held(workerId: string): Promise<{ token: string; stop: string | null }[]>;
  /** For a worker none of whose tries run any more. */
  leave(workerId: string, reason: string): Promise<void>;
}

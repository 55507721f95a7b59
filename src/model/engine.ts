import type { CommandEnvelope, CommandReply } from "./commands.ts";
import type { CallbackRunner, Executor } from "./executor.ts";
import type { Limits } from "./limits.ts";
import type { InstanceRecord, RunRecord } from "./runs.ts";
import type { ExecutorName } from "./spec.ts";
import type { RunState, TaskState } from "./states.ts";
import type { ChangeSet, Store } from "./store.ts";
import type { Clock } from "./time/clock.ts";

/** `commands` starts no try; `watched` runs what clients wait on; `all` runs everything, schedules too. */
export type EngineScope = "commands" | "watched" | "all";

/** A run has entered a state, or a try has started or ended, or an instance has ended without one. */
export type Transition =
  { run: RunRecord; instance: InstanceRecord; state: TaskState } | { run: RunRecord; instance: null; state: RunState };

export interface EngineOptions {
  /** The caller holds its lock. */
  store: Store;
  clock: Clock;
  scope: EngineScope;
  /** Asked at most once for each name, when first needed. Throws a `UserError` for one that is not set up. */
  executor(name: ExecutorName): Executor;
  defaultExecutor: ExecutorName;
  runCallback: CallbackRunner;
  parallelism: number;
  limits: Pick<Limits, "maxMapLength" | "maxInputBytes">;
  /** Where the UI is, for links. */
  baseUrl: string;
  /** How often to look for commands whose hint was lost, and for a jump of the wall clock. Null for never; 500 if left out. */
  pollMs?: number | null;
  /** From 0 up to 1, for jitter and tokens. */
  random(): number;
  /** After each commit. The records are the engine's own: read them at once, and change nothing. */
  onCommit?(changes: ChangeSet, transitions: readonly Transition[]): void;
  /** Why its turns are failing. Null once commits work again. */
  onTrouble?(message: string | null): void;
  /** What an operator should hear of once, while the engine goes on: a run that was set aside, say. */
  report(message: string): void;
}

/** The single writer of runs and task instances. It starts working when it is made. */
export interface EngineHandle {
  /** For a command from this process: it skips the store's queue, and is answered after its commit. */
  submit(envelope: CommandEnvelope): Promise<CommandReply>;
  /** Resolves once nothing in scope can move without a person or a new tick: no try, retry, poke or due callback is left. */
  idle(): Promise<void>;
  /** Resolves once it has done all that it can without a result, a command or the passing of time. */
  settled(): Promise<void>;
  /** Starts no more tries, lets those of this machine finish, and stops. */
  drain(): Promise<void>;
  /** Like `drain`, but stops those tries, so that they run again later. */
  interrupt(): Promise<void>;
  /** Resolves when it has stopped and closed its executors, and says why. The caller then releases the lock. */
  readonly stopped: Promise<"asked" | "handed_over" | "deposed">;
}

import type { CallbackRecord } from "./callbacks.ts";
import type { Bundle } from "./catalog.ts";
import type { UserErrorCode } from "./errors.ts";
import type { Limits } from "./limits.ts";
import type { TaskError, TryKey, TryNotes } from "./runs.ts";
import type { FileDescription, JsonObject } from "./spec.ts";
import type { TaskServices } from "./task-services.ts";
import type { PolicyDecision, TryOutcome, TryRequest } from "./tries.ts";

/** A task process reads `PoolMessage`s here, one line of JSON each. */
export const REQUEST_FD = 3;

/**
 * A task process answers on its output stream, between what user code prints, so that a log ends exactly where its
 * try did. A frame is the process's marker, `MORE` or `LAST`, a piece of a `RunnerMessage`'s JSON, and a newline.
 * A write of at most `maxBytes` is never interleaved with another process's.
 */
export const FRAME = { more: "+", last: ".", maxBytes: 4096 } as const;

export interface RunnerSetup {
  marker: string;
  dagsFolder: string;
  limits: Limits;
  /** A process that has grown past this is not used again. */
  maxMemoryBytes: number;
  /** How often it looks whether its job waits for something that cannot happen. */
  stuckCheckMs: number;
}

export type Job =
  | { kind: "try"; request: TryRequest }
  | { kind: "callback"; callback: CallbackRecord }
  | { kind: "describe" }
  | { kind: "conf"; dagId: string; conf: JsonObject };

export interface JobValues {
  try: TryOutcome;
  /** What went wrong, or null. */
  callback: string | null;
  describe: FileDescription;
  conf: string | null;
}

export type PoolMessage =
  | ({ type: "setup" } & RunnerSetup)
  /** `bundle` comes along the first time that the process needs it. */
  | { type: "job"; job: Job; hash: string; bundle?: Bundle }
  /** Sent just before SIGTERM. */
  | { type: "abort"; name: "TimeoutError" | "AbortError"; reason: string }
  | { type: "answer"; id: number; value?: unknown; refusal?: { message: string; code: UserErrorCode | null } };

/** Why a job gave no value. `loading` says that it was still importing its bundle. */
export interface JobFailure {
  error: TaskError;
  loading: boolean;
  decision?: PolicyDecision;
  reads?: FileDescription["reads"];
}

/** A job has one of `value` and `failure`, unless it was aborted. */
export interface DoneMessage {
  type: "done";
  value?: JobValues[Job["kind"]];
  failure?: JobFailure;
  aborted?: true;
  /** It spent time waiting rather than computing, so more processes would get more done. */
  waited?: true;
  /** The process must not be used again. */
  retire?: true;
}

export type RunnerMessage =
  | { type: "ready" }
  /** The job's bundle is imported. `dedicated` if that changed `env` or `cwd`, which no other bundle may inherit. */
  | { type: "loaded"; dedicated: boolean }
  | { type: "call"; id: number; service: keyof TaskServices; argument: unknown }
  | { type: "note"; notes: TryNotes }
  /** Output of a job that has ended. */
  | { type: "late"; key: TryKey; text: string }
  /** A child that leads a process group of its own has started or ended. */
  | { type: "group"; id: number; alive: boolean }
  /** What the retry policy made of a timeout, sent ahead in case the body never returns. */
  | { type: "decision"; decision: PolicyDecision }
  /** The job is calling `process.exit`. */
  | { type: "exiting"; error: TaskError }
  /** Code of an earlier job went wrong. */
  | { type: "retire" }
  | DoneMessage;

import type { Bundle } from "../model/catalog.ts";
import type { Job, JobFailure, JobValues } from "../model/runner-messages.ts";
import type { TaskError, TryKey, TryNotes } from "../model/runs.ts";
import type { PolicyDecision } from "../model/tries.ts";

/** How a job ended. In each case none of its code is running. */
export type Ending<Value = JobValues[Job["kind"]]> =
  | { kind: "answered"; value: Value }
  | ({ kind: "failed" } & JobFailure)
  /** `loading` says that the limit it met was the one for importing its bundle. */
  | { kind: "timed_out"; loading: boolean; error: TaskError; decision?: PolicyDecision }
  | { kind: "stopped"; reason: string; started: boolean }
  /** Millrace could not hand it to a process, through no fault of the job. */
  | { kind: "lost"; reason: string };

/** A job on its way through the pool. */
export interface Assignment {
  job: Job;
  hash: string;
  /** Given when it is not in the store yet. */
  bundle?: Bundle;
  /** Counts from when the bundle is imported. */
  timeoutMs: number | null;
  /** Null if its output is not kept. */
  logKey: TryKey | null;
  notes?: TryNotes;
  /** Called once, when it is first sent to a process. */
  started?: (() => void) | undefined;
  finish(ending: Ending): void;
}

export function plainError(name: string, message: string): TaskError {
  return { name, message, stack: null, place: null };
}

import type { RunType, TaskError, TryKey, TryNotes } from "./runs.ts";
import type { JsonObject, PodSpec, PolicyAction } from "./spec.ts";
import type { TaskState } from "./states.ts";
import type { Interval } from "./timetable.ts";
import type { EncodedValue } from "./values.ts";

/** All that a try needs, as JSON. Fields that most tries lack are left out, to keep the message small. */
export interface TryRequest extends TryKey {
  token: string;
  bundle: string;
  dagId: string;
  runId: string;
  runType: RunType;
  logicalDate: number;
  intervalStart: number;
  intervalEnd: number;
  timeoutMs: number | null;
  conf?: JsonObject;
  /** Only the direct upstreams that are not `success`. A mapped one has the state that sums its instances up. */
  upstream?: Record<string, TaskState>;
  /**
   * Whole outputs, by the id of their task; one that is missing is `undefined`.
   * An array by index from a mapped task (but the same index's own inside a mapped group).
   * With `taskCatchup`, an array of those, one per run in `window`.
   */
  inputs?: Record<string, EncodedValue>;
  item?: EncodedValue;
  window?: Interval;
  onceEpoch?: number;
  /** How often this try has been rescheduled or has poked. Its log goes on where it stopped. */
  reschedules?: number;
  assetEvents?: [number, number];
  /** For `tasks render`: note the rendered fields, do no work and keep no log. */
  renderOnly?: true;
}

export interface PolicyDecision {
  action: PolicyAction;
  retryDelayMs?: number;
  maxReschedules?: number;
  rescheduleTimeoutMs?: number;
  reason?: string;
}

export type TryOutcome =
  /** `output` is left out for `undefined`. */
  | { kind: "success"; output?: EncodedValue; choice?: string[] | boolean }
  | { kind: "skipped"; reason: string }
  /** `fatal` allows no retry. `decision` is what the task's retry policy made of the error. */
  | { kind: "failed"; error: TaskError; fatal?: boolean; timedOut?: boolean; decision?: PolicyDecision }
  | { kind: "reschedule"; delayMs: number; reason?: string }
  /** A sensor's poke found nothing. */
  | { kind: "not_ready"; reason?: string }
  /** Its machine, worker or scheduler went away: not the task's fault. */
  | { kind: "lost"; reason: string }
  /** It was told to stop, and its process is gone. `started` is false when no user code ran. */
  | { kind: "stopped"; started: boolean };

export interface TryResult {
  token: string;
  outcome: TryOutcome;
  notes?: TryNotes;
}

/** Where a try is sent, for the executors that care. */
export interface Placement {
  queue: string;
  pod: PodSpec | null;
}

import type { Cause, InstanceRecord, Ledger, TaskError } from "../model/runs.ts";
import type { TaskSpec } from "../model/spec.ts";
import type { TaskState } from "../model/states.ts";
import { cutShort } from "../model/text/cut-short.ts";
import { formatDuration } from "../model/time/duration.ts";
import type { PolicyDecision, TryOutcome } from "../model/tries.ts";

/** What a try's outcome makes of its instance. */
export interface TryEnding {
  state: TaskState;
  reason: string | null;
  delayMs?: number;
  /** The accounts that change. */
  ledger?: Ledger;
  cause?: Cause;
  retryReason?: string;
}

export interface Circumstances {
  task: TaskSpec;
  instance: InstanceRecord;
  now: number;
  random(): number;
}

const LONGEST_REASON = 500;

/** The wait before the retry that follows `retriesUsed` earlier ones. Finite for any count. */
export function retryDelayMs(task: TaskSpec, retriesUsed: number): number {
  if (task.retryBackoff === 1 || task.retryDelayMs === 0) return task.retryDelayMs;
  return Math.min(task.maxRetryDelayMs, task.retryDelayMs * task.retryBackoff ** retriesUsed);
}

function summarize({ name, message }: TaskError): string {
  const [line = ""] = `${name}: ${message}`.split("\n", 1);
  return cutShort(line, LONGEST_REASON);
}

function retryOrFail(
  what: string,
  cause: Cause,
  { task, instance, random }: Circumstances,
  askedMs?: number,
): TryEnding {
  const used = instance.ledger?.retriesUsed ?? 0;
  if (used >= task.retries) {
    const spent = task.retries === 1 ? "its one retry is spent" : `all ${task.retries} retries are spent`;
    return { state: "failed", reason: task.retries === 0 ? what : `${what} (${spent})`, cause };
  }
  const delayMs = askedMs ?? Math.round(retryDelayMs(task, used) * (1 - task.retryJitter * random()));
  const reason = `${what} (retry ${used + 1} of ${task.retries} after ${formatDuration(delayMs)})`;
  return { state: "up_for_retry", reason, delayMs, ledger: { retriesUsed: used + 1 }, cause };
}

function reschedule(why: string, delayMs: number, { instance }: Circumstances): TryEnding {
  const ledger = { reschedules: (instance.ledger?.reschedules ?? 0) + 1 };
  return { state: "up_for_reschedule", reason: `${why} (again after ${formatDuration(delayMs)})`, delayMs, ledger };
}

/** Why a policy's `reschedule` cannot be granted, if it cannot. */
function rescheduleRefusal(decision: PolicyDecision, { instance, now }: Circumstances): string | undefined {
  const { maxReschedules, rescheduleTimeoutMs } = decision;
  if (maxReschedules === undefined && rescheduleTimeoutMs === undefined) {
    return "not rescheduled: the policy gave neither maxReschedules nor rescheduleTimeout";
  }
  if (maxReschedules !== undefined && (instance.ledger?.policyReschedules ?? 0) >= maxReschedules) {
    return `maxReschedules of ${maxReschedules} reached`;
  }
  if (rescheduleTimeoutMs !== undefined && now - (instance.startDate ?? now) >= rescheduleTimeoutMs) {
    return `rescheduleTimeout of ${formatDuration(rescheduleTimeoutMs)} reached`;
  }
  return undefined;
}

function byPolicy(error: string, cause: Cause, decision: PolicyDecision, circumstances: Circumstances): TryEnding {
  const what = decision.reason === undefined ? error : `${decision.reason}: ${error}`;
  switch (decision.action) {
    case "retry":
      return retryOrFail(what, cause, circumstances, decision.retryDelayMs);
    case "fail":
      return { state: "failed", reason: `${what} (its retry policy says not to retry)`, cause: { kind: "policy" } };
    case "skip":
      return { state: "skipped", reason: `${what} (its retry policy says to skip)`, cause: { kind: "policy" } };
    case "reschedule": {
      const refusal = rescheduleRefusal(decision, circumstances);
      if (refusal === undefined) {
        const ending = reschedule(what, decision.retryDelayMs ?? circumstances.task.retryDelayMs, circumstances);
        const policyReschedules = (circumstances.instance.ledger?.policyReschedules ?? 0) + 1;
        return { ...ending, ledger: { ...ending.ledger, policyReschedules } };
      }
      const retryReason = decision.reason === undefined ? refusal : `${decision.reason}; ${refusal}`;
      return { ...retryOrFail(`${what}; ${refusal}`, cause, circumstances), retryReason };
    }
    case "default":
      return retryOrFail(error, cause, circumstances);
  }
}

/** A task asks to go on later. However a sensor asks, its timeout holds. */
function later(why: string, delayMs: number, circumstances: Circumstances): TryEnding {
  const { task, instance, now } = circumstances;
  const { sensor } = task;
  if (sensor === null) return reschedule(why, delayMs, circumstances);
  const leftMs = (instance.ledger?.firstPokeAt ?? now) + sensor.timeoutMs - now;
  if (leftMs > 0) return reschedule(why, Math.min(delayMs, leftMs), circumstances);
  const reason = `${why} at its timeout of ${formatDuration(sensor.timeoutMs)}`;
  return { state: sensor.softFail ? "skipped" : "failed", reason, cause: { kind: "sensor_timeout" } };
}

/** `counts` is false for an orderly shutdown, which a task that may be run again survives any number of times. */
function afterLoss(what: string, counts: boolean, circumstances: Circumstances): TryEnding {
  const { maxLostReruns } = circumstances.task;
  const lostReruns = circumstances.instance.ledger?.lostReruns ?? 0;
  const cause: Cause = { kind: "lost" };
  if (counts ? lostReruns >= maxLostReruns : maxLostReruns === 0) {
    const why =
      maxLostReruns === 0 ? "it is not safe to run again unasked" : `maxLostReruns of ${maxLostReruns} reached`;
    return retryOrFail(`${what}; ${why}`, cause, circumstances);
  }
  const ledger = { lostReruns: lostReruns + Number(counts) };
  return { state: "scheduled", reason: `${what} (runs again without using a retry)`, ledger, cause };
}

export function endingOf(outcome: TryOutcome, circumstances: Circumstances): TryEnding {
  const { task } = circumstances;
  switch (outcome.kind) {
    case "success":
      return { state: "success", reason: null };
    case "skipped":
      return { state: "skipped", reason: outcome.reason, cause: { kind: "thrown" } };
    case "reschedule":
      return later(outcome.reason ?? "it asked to be rescheduled", outcome.delayMs, circumstances);
    case "not_ready":
      return later(outcome.reason ?? "not ready", task.sensor?.pokeIntervalMs ?? task.retryDelayMs, circumstances);
    case "lost":
      return afterLoss(`lost: ${outcome.reason}`, true, circumstances);
    case "stopped":
      if (!outcome.started) return { state: "scheduled", reason: null };
      return afterLoss("stopped by a shutdown", false, circumstances);
    case "failed": {
      const error = summarize(outcome.error);
      if (outcome.fatal) return { state: "failed", reason: error, cause: { kind: "thrown" } };
      const cause: Cause = { kind: outcome.timedOut ? "timeout" : "error" };
      const decision = outcome.decision ?? { action: "default" };
      return { retryReason: decision.reason, ...byPolicy(error, cause, decision, circumstances) };
    }
  }
}

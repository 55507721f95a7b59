import type { PolicyAction } from "../model/spec.ts";
import type { Duration } from "../model/time/duration.ts";
import type { TaskContext } from "./context.ts";

/** What to do about an error. */
export interface RetryDecision {
  /**
   * `retry` uses a retry; `fail` drops those left; `skip` skips the task; `reschedule` runs the same try again
   * later; `default` is what would happen with no policy.
   */
  action: PolicyAction;
  /** The wait before the retry or reschedule, in place of the task's own. */
  retryDelay?: Duration;
  /** How often one try may be rescheduled. After that the error is handled as `default`. */
  maxReschedules?: number;
  /** For how long one try may be rescheduled. After that the error is handled as `default`. */
  rescheduleTimeout?: Duration;
  /** Stored with the try, and shown beside its state. */
  reason?: string;
}

/** An error with whatever else its class puts on it, such as `code` or `status`. */
export type ThrownError = Error & Readonly<Record<string, unknown>>;

/** A class (subclasses match too), an error's `name`, `code` or class name, or a predicate. */
export type ExceptionMatcher =
  string | (abstract new (...args: never[]) => unknown) | ((error: ThrownError) => boolean);

/** One rule of `exceptionRetryPolicy`. A `reschedule` needs `maxReschedules` or `rescheduleTimeout`. */
export interface RetryRule extends RetryDecision {
  /** The errors that the rule is for. */
  exception: ExceptionMatcher | readonly ExceptionMatcher[];
}

/** A policy in code. Returning nothing means `default`. */
export type RetryFunction = (
  error: ThrownError,
  context: TaskContext,
) => RetryDecision | null | undefined | Promise<RetryDecision | null | undefined>;

/** Decides what becomes of a try that threw. It runs in the task's process. */
export type RetryPolicy =
  { readonly rules: readonly RetryRule[] } | { readonly chain: readonly RetryPolicy[] } | RetryFunction;

/** The first rule that matches the error decides. If none does, the error's causes are tried in turn. */
export function exceptionRetryPolicy(rules: readonly RetryRule[]): RetryPolicy {
  return { rules };
}

/** Asks each policy in turn. The first decision other than `default` wins. */
export function chainRetryPolicy(policies: readonly RetryPolicy[]): RetryPolicy {
  return { chain: policies };
}

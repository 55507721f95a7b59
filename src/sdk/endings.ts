import { type Duration, parseDuration } from "../model/time/duration.ts";
import type { PolicyDecision, TryOutcome } from "../model/tries.ts";

// A DAG's packages may hold another copy of these classes, so they are known by a symbol and not by `instanceof`.
const ENDING = Symbol.for("millrace.ending");
const ADVICE = Symbol.for("millrace.advice");

type Ending = Extract<TryOutcome, { kind: "skipped" | "reschedule" | "not_ready" }> | { kind: "fatal" };

function mark(error: Error, ending: Ending): void {
  Object.defineProperty(error, ENDING, { value: ending });
}

/** Throw it to skip the task. Downstream sees an ordinary skip, and no retry is used. */
export class SkipTask extends Error {
  override readonly name = "SkipTask";

  constructor(reason = "the task skipped itself") {
    super(reason);
    mark(this, { kind: "skipped", reason: this.message });
  }
}

/** Throw it to fail the task at once, whatever retries are left. */
export class FailTask extends Error {
  override readonly name = "FailTask";

  constructor(reason = "the task failed itself", options?: { cause?: unknown }) {
    super(reason, options);
    mark(this, { kind: "fatal" });
  }
}

/** Throw it to give up the slot and run the same try again after `delay`. No retry is used. */
export class RescheduleTask extends Error {
  override readonly name = "RescheduleTask";

  constructor(delay: Duration, reason?: string) {
    super(reason);
    mark(this, { kind: "reschedule", delayMs: parseDuration(delay), ...(this.message && { reason: this.message }) });
  }
}

/** How our own sensors say what they are waiting for. */
export class NotReady extends Error {
  constructor(reason: string) {
    super(reason);
    mark(this, { kind: "not_ready", reason });
  }
}

export function endingOf(thrown: unknown): Ending | undefined {
  return (thrown as { [ENDING]?: Ending } | null | undefined)?.[ENDING];
}

/** Says what should follow an error if the task's retry policy has no view of its own. */
export function advise<T extends Error>(error: T, decision: PolicyDecision): T {
  return Object.defineProperty(error, ADVICE, { value: decision });
}

export function adviceOf(thrown: unknown): PolicyDecision | undefined {
  return (thrown as { [ADVICE]?: PolicyDecision } | null | undefined)?.[ADVICE];
}

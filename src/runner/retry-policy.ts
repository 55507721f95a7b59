import { UserError } from "../model/errors.ts";
import { POLICY_ACTIONS } from "../model/spec.ts";
import { parseDuration } from "../model/time/duration.ts";
import type { PolicyDecision } from "../model/tries.ts";
import type { TaskContext } from "../sdk/context.ts";
import { listOf } from "../sdk/definition.ts";
import { classNames, isClass } from "../sdk/matchers.ts";
import type { ExceptionMatcher, RetryDecision, RetryPolicy, RetryRule, ThrownError } from "../sdk/retry-policies.ts";
import { shown } from "../sdk/shown.ts";
import { causeChain, taskErrorOf } from "./task-error.ts";

/** Policies are written for errors, so anything else that was thrown is put in one. */
function asError(thrown: unknown): ThrownError {
  return (typeof thrown === "object" && thrown !== null ? thrown : new Error(String(thrown))) as ThrownError;
}

function matches(matcher: ExceptionMatcher, error: ThrownError): boolean {
  if (typeof matcher === "string") {
    if (error.name === matcher || (error.code !== undefined && String(error.code) === matcher)) return true;
    return classNames(Object.getPrototypeOf(error)).includes(matcher);
  }
  if (isClass(matcher)) return error instanceof matcher;
  const answer: unknown = (matcher as (error: ThrownError) => boolean)(error);
  if (!(answer instanceof Promise)) return Boolean(answer);
  answer.catch(() => {});
  throw new UserError("a rule's predicate returned a promise. To await something, write the policy as a function.");
}

function matchingRule(rules: readonly RetryRule[], thrown: unknown): RetryRule | undefined {
  for (const error of causeChain(thrown).map(asError)) {
    const rule = rules.find(({ exception }) => listOf(exception).some((matcher) => matches(matcher, error)));
    if (rule !== undefined) return rule;
  }
  return undefined;
}

function decisionOf(given: RetryDecision): PolicyDecision {
  const { action, retryDelay, maxReschedules, rescheduleTimeout, reason } = given;
  if (!POLICY_ACTIONS.includes(action)) {
    throw new UserError(`it returned ${shown(given)}, not { action } with one of ${POLICY_ACTIONS.join(", ")}.`);
  }
  if (maxReschedules !== undefined && !(Number.isInteger(maxReschedules) && maxReschedules >= 0)) {
    throw new UserError(`maxReschedules must be a whole number, but is ${shown(maxReschedules)}.`);
  }
  return {
    action,
    ...(retryDelay !== undefined && { retryDelayMs: parseDuration(retryDelay) }),
    ...(maxReschedules !== undefined && { maxReschedules }),
    ...(rescheduleTimeout !== undefined && { rescheduleTimeoutMs: parseDuration(rescheduleTimeout) }),
    ...(reason !== undefined && { reason: String(reason) }),
  };
}

/** What the policy makes of an error; undefined when it has nothing to say. One that throws is logged. */
export async function decide(
  policy: RetryPolicy,
  thrown: unknown,
  ctx: TaskContext,
  dagsFolder: string,
): Promise<PolicyDecision | undefined> {
  if (typeof policy !== "function" && "chain" in policy) {
    for (const link of policy.chain) {
      const decision = await decide(link, thrown, ctx, dagsFolder);
      if (decision !== undefined && decision.action !== "default") return decision;
    }
    return undefined;
  }
  try {
    const given =
      typeof policy === "function" ? await policy(asError(thrown), ctx) : matchingRule(policy.rules, thrown);
    return given === undefined || given === null ? undefined : decisionOf(given);
  } catch (error) {
    const { stack, message } = taskErrorOf(error, dagsFolder);
    ctx.log.error('The retry policy failed, and counts as "default":', stack ?? message);
    return undefined;
  }
}

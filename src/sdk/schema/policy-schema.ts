import { z } from "zod";
import { POLICY_ACTIONS, type PolicyRuleSpec, type PolicySpec } from "../../model/spec.ts";
import { listOf } from "../definition.ts";
import { matcherSpec } from "../matchers.ts";
import { aFunction, duration, positiveDuration, wholeNumber } from "./values.ts";

const MATCHER = "an error class, a name or code as text, a predicate, or a list of those";

const matcher = z.union([z.string().min(1), aFunction], MATCHER);

export const rule = z
  .strictObject({
    exception: z.union([matcher, z.array(matcher).min(1)], MATCHER),
    action: z.enum(POLICY_ACTIONS),
    retryDelay: duration.optional(),
    maxReschedules: wholeNumber(0).optional(),
    rescheduleTimeout: positiveDuration.optional(),
    reason: z.string().optional(),
  })
  .refine(
    (given) => given.action !== "reschedule" || (given.maxReschedules ?? given.rescheduleTimeout) !== undefined,
    "a reschedule with no bound could go on for ever. Give the rule `maxReschedules` or `rescheduleTimeout`.",
  )
  .transform(
    (given): PolicyRuleSpec => ({
      exception: listOf(given.exception).map(matcherSpec),
      action: given.action,
      retryDelayMs: given.retryDelay ?? null,
      maxReschedules: given.maxReschedules ?? null,
      rescheduleTimeoutMs: given.rescheduleTimeout ?? null,
      reason: given.reason ?? null,
    }),
  );

export const retryPolicy: z.ZodType<PolicySpec> = z.union(
  [
    z.strictObject({ rules: z.array(rule) }).transform(({ rules }): PolicySpec => ({ kind: "rules", rules })),
    z
      .strictObject({ chain: z.array(z.lazy(() => retryPolicy)) })
      .transform(({ chain }): PolicySpec => ({ kind: "chain", policies: chain })),
    aFunction.transform(({ name }): PolicySpec => ({ kind: "function", name })),
  ],
  "exceptionRetryPolicy([...]), chainRetryPolicy([...]) or a function",
);

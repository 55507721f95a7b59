import { z } from "zod";
import type { AssetCondition, ScheduleSpec } from "../../model/spec.ts";
import { checkTimezone } from "../../model/time/zoned-time.ts";
import type { DagOptions, StandardSchema } from "../dag-options.ts";
import { defaultArgs } from "./task-schema.ts";
import { asset, callbacks, duration, findingCodes, name, positiveDuration, refusing, wholeNumber } from "./values.ts";

const conditions = z.array(z.lazy(() => condition)).min(1);

const condition: z.ZodType<AssetCondition> = z.union(
  [asset, z.strictObject({ allOf: conditions }), z.strictObject({ anyOf: conditions })],
  'asset("name"), allOf(...) or anyOf(...)',
);

const schedule = z.union(
  [
    z.string().transform((text): ScheduleSpec => {
      const expression = text.trim();
      return expression.toLowerCase() === "@once" ? { kind: "once" } : { kind: "cron", expression };
    }),
    z
      .strictObject({ every: positiveDuration })
      .transform(({ every }): ScheduleSpec => ({ kind: "every", everyMs: every })),
    z
      .strictObject({ cronTrigger: z.string() })
      .transform(({ cronTrigger }): ScheduleSpec => ({ kind: "cron_trigger", expression: cronTrigger.trim() })),
    condition.transform((given): ScheduleSpec => ({ kind: "assets", condition: given })),
    conditions.transform((allOf): ScheduleSpec => ({ kind: "assets", condition: { allOf } })),
  ],
  'a cron string, "@once", every("90m"), cronTrigger("0 9 * * 1") or assets',
);

const timezone = z.string().transform(
  refusing((zone) => {
    checkTimezone(zone);
    return zone;
  }),
);

const date = z.union([z.string(), z.date()], 'a date such as "2026-03-09"');

const isStandardSchema = (value: unknown): boolean => typeof Object(value)["~standard"]?.validate === "function";

export const DAG_SHAPE = {
  schedule: schedule.nullish(),
  timezone: timezone.optional(),
  startDate: date.optional(),
  endDate: date.optional(),
  catchup: z.boolean().optional(),
  maxActiveRuns: wholeNumber(1).optional(),
  maxActiveTasks: wholeNumber(1).nullish(),
  dagrunTimeout: positiveDuration.nullish(),
  deadline: z.strictObject({ after: duration, callback: callbacks }).optional(),
  runOutcome: z.enum(["all", "leaves"]).optional(),
  params: z
    .custom<StandardSchema>(isStandardSchema, 'a schema, such as z.object({ region: z.string().default("eu") })')
    .optional(),
  defaultArgs: defaultArgs.optional(),
  userDefinedMacros: z.record(z.string(), z.unknown()).optional(),
  isPausedUponCreation: z.boolean().optional(),
  onSuccessCallback: callbacks.optional(),
  onFailureCallback: callbacks.optional(),
  tags: z.array(name).optional(),
  description: z.string().optional(),
  ignoreFindings: findingCodes.optional(),
} satisfies Record<keyof DagOptions, z.ZodType>;

export const dagOptions = z.strictObject(DAG_SHAPE);
export type CheckedDag = z.output<typeof dagOptions>;

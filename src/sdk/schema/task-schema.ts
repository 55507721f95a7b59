import { z } from "zod";
import { EXECUTOR_NAMES, type TaskKind } from "../../model/spec.ts";
import { TRIGGER_RULES } from "../../model/states.ts";
import { definitionOf, type TaskDefinition } from "../definition.ts";
import type { AnyKind } from "../task-kind.ts";
import type { DefaultArgs } from "../task-options.ts";
import { retryPolicy } from "./policy-schema.ts";
import { aFunction, asset, callbacks, duration, findingCodes, name, positiveDuration, wholeNumber } from "./values.ts";

const quantities = z.record(z.string(), z.string()).optional();

export const DEFAULT_ARGS_SHAPE = {
  retries: wholeNumber(0).optional(),
  retryDelay: duration.optional(),
  retryExponentialBackoff: z.union([z.boolean(), z.number().min(1)], "true, false or a factor").optional(),
  maxRetryDelay: duration.optional(),
  retryJitter: z.union([z.boolean(), z.number().min(0).max(1)], "true, false or a share from 0 to 1").optional(),
  retryPolicy: retryPolicy.nullish(),
  maxLostReruns: wholeNumber(0).optional(),
  executionTimeout: positiveDuration.nullish(),
  dependsOnPast: z.boolean().optional(),
  waitForDownstream: z.boolean().optional(),
  allowFailure: z.boolean().optional(),
  idempotent: z.boolean().optional(),
  pool: name.optional(),
  poolSlots: wholeNumber(1).optional(),
  priorityWeight: wholeNumber().optional(),
  maxActiveTisPerDag: wholeNumber(1).nullish(),
  queue: name.optional(),
  executor: z.enum(EXECUTOR_NAMES).optional(),
  pod: z
    .strictObject({
      image: z.string().min(1).optional(),
      resources: z.strictObject({ requests: quantities, limits: quantities }).optional(),
    })
    .optional(),
  onSuccessCallback: callbacks.optional(),
  onFailureCallback: callbacks.optional(),
  onRetryCallback: callbacks.optional(),
  onSkippedCallback: callbacks.optional(),
  onWarningCallback: callbacks.optional(),
  ignoreFindings: findingCodes.optional(),
} satisfies Record<keyof DefaultArgs, z.ZodType>;

export const defaultArgs = z.strictObject(DEFAULT_ARGS_SHAPE);
export type CheckedDefaults = z.output<typeof defaultArgs>;

/** Handles are checked as the edges are drawn. */
const handles = z.unknown().optional();

const isNamed = (inputs: unknown): boolean =>
  typeof inputs === "object" && inputs !== null && !Array.isArray(inputs) && definitionOf(inputs) === undefined;

const TASK_SHAPE = {
  ...DEFAULT_ARGS_SHAPE,
  after: handles,
  inputs: z.custom(isNamed, "an object that names each input, as in { rows: extract }").optional(),
  triggerRule: z.enum(TRIGGER_RULES).optional(),
  taskCatchup: z.boolean().optional(),
  outlets: z.array(asset).optional(),
  doc: z.string().optional(),
};

export const MAP_SHAPE = {
  over: z.custom((over) => over !== undefined, "an array, or a task whose output is one"),
  // Not `aFunction` itself, since YAML has a form of its own for this one.
  label: aFunction.clone().optional(),
};

export const GROUP_SHAPE = { after: handles, defaultArgs: defaultArgs.optional(), doc: z.string().optional() };

const KIND_SHAPES = {
  sensor: {
    pokeInterval: positiveDuration.optional(),
    timeout: positiveDuration.optional(),
    softFail: z.boolean().optional(),
  },
  short_circuit: { ignoreDownstreamTriggerRules: z.boolean().optional() },
  check: { severity: z.enum(["error", "warn"]).optional() },
  teardown: {
    setups: handles,
    triggerRule: z
      .never("a teardown runs once its work has ended, if a setup succeeded. Remove this option.")
      .optional(),
  },
};

export type CheckedTask = z.output<
  z.ZodObject<typeof TASK_SHAPE & (typeof KIND_SHAPES)["sensor"] & (typeof KIND_SHAPES)["short_circuit"]>
>;

/** Every option that a kind of task takes. */
export function taskShape({
  kind,
  operator,
  custom,
}: Pick<TaskDefinition, "kind" | "operator" | "custom">): z.ZodRawShape {
  return {
    ...TASK_SHAPE,
    ...(KIND_SHAPES as Partial<Record<TaskKind, z.ZodRawShape>>)[kind],
    ...(operator === "map" && MAP_SHAPE),
    ...(custom !== null && { ...MAP_SHAPE, over: handles, ...(custom as AnyKind).options?.(z, { duration }) }),
  };
}

/** Null where any body will do. */
export function bodySchema({ kind, custom }: Pick<TaskDefinition, "kind" | "custom">): z.ZodType | null {
  if (custom !== null) return (custom as AnyKind).body?.(z, { duration }) ?? null;
  return kind === "empty" ? z.undefined("left out, since an empty task does no work") : aFunction;
}

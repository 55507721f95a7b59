import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import { listOf } from "../definition.ts";
import { email } from "../notifiers/email.ts";
import { slack } from "../notifiers/slack.ts";
import { webhook } from "../notifiers/webhook.ts";
import { DAG_SHAPE } from "../schema/dag-schema.ts";
import { NOTIFIER_SHAPES } from "../schema/notifier-schema.ts";
import { retryPolicy, rule } from "../schema/policy-schema.ts";
import { MAP_SHAPE } from "../schema/task-schema.ts";
import { asset, callbacks } from "../schema/values.ts";
import { paramsSchema } from "./params-schema.ts";

/** How YAML writes what TypeScript makes with a function or a class. */
export interface Form {
  schema: z.ZodType;
  /** For a value that is not of this form at all. */
  expected: string;
  /** Gets the value with its names in camelCase. May refuse it with a `UserError`. */
  make(value: never): unknown;
}

const NOTIFIERS = { slack, webhook, email };

const notifier = z.union(
  Object.entries(NOTIFIER_SHAPES).map(([name, shape]) => z.strictObject({ [name]: z.strictObject(shape) })),
);

function notifiersOf(given: object | object[]): unknown {
  const made = listOf(given).flatMap((one) =>
    Object.entries(one ?? {}).map(([name, options]) => {
      // It would be sent as it stands, on the night that it is needed.
      if (/\{\{ ?\w/.test(JSON.stringify(options))) {
        throw new UserError(`${name} takes no templates. Its message already has the DAG, run, task, error and log.`);
      }
      if (Object.hasOwn(NOTIFIERS, name)) return NOTIFIERS[name as keyof typeof NOTIFIERS](options ?? {});
      throw new UserError(`each item must be one of ${Object.keys(NOTIFIERS).join(", ")}, with its options below it.`);
    }),
  );
  return Array.isArray(given) || made.length > 1 ? made : made[0];
}

const paramValue = z.union([z.string(), z.number(), z.boolean(), z.null(), z.array(z.unknown())]);

/** By the SDK's schema that each stands in for. */
export const FORMS = new Map<z.core.$ZodType, Form>([
  [
    callbacks,
    {
      schema: z.union([notifier, z.array(notifier)]),
      expected:
        "a notifier (slack, webhook or email) with its options, such as { slack: { connection: alerts } }, or a list of them",
      make: notifiersOf,
    },
  ],
  [
    retryPolicy,
    {
      schema: z.array(rule),
      expected: "a list of rules, such as [{ exception: ECONNRESET, action: retry }]",
      make: (rules: unknown[]) => ({ rules }),
    },
  ],
  [
    asset,
    {
      schema: z.union([z.string(), z.strictObject(asset.shape)]),
      expected: "an asset's name",
      make: (given: string | object) => (typeof given === "string" ? { asset: given } : given),
    },
  ],
  [
    DAG_SHAPE.schedule.unwrap(),
    {
      schema: DAG_SHAPE.schedule.unwrap().unwrap().nullable(),
      expected: 'a cron string, "@once", a list of assets, or one of every, cron_trigger, asset, all_of and any_of',
      make: (schedule: unknown) => schedule,
    },
  ],
  [
    DAG_SHAPE.params.unwrap(),
    {
      schema: z.record(z.string(), z.union([paramValue, z.record(z.string(), z.unknown())])),
      expected: "a mapping from each param's name to its default, or to its JSON Schema",
      make: paramsSchema,
    },
  ],
  [
    MAP_SHAPE.label.unwrap(),
    {
      schema: z.string(),
      expected: "the name of a field of the items",
      make: (field: string) => (ctx: { item: unknown }) => Object(ctx.item)[field] ?? ctx.item,
    },
  ],
]);

import { z } from "zod";
import { isUserError } from "../../model/errors.ts";
import { FINDING_CODES } from "../../model/findings.ts";
import { parseDuration } from "../../model/time/duration.ts";
import { listOf } from "../definition.ts";

/** A transform whose refusal becomes an issue of the option. */
export function refusing<In, Out>(read: (value: In) => Out): (value: In, context: z.RefinementCtx) => Out {
  return (value, context) => {
    try {
      return read(value);
    } catch (error) {
      if (!isUserError(error)) throw error;
      context.addIssue({ code: "custom", message: error.message });
      return z.NEVER;
    }
  };
}

/** Comes out in milliseconds. */
export const duration = z
  .union([z.string(), z.number()], 'a duration such as "90s" or "5m", or a number of seconds')
  .transform(refusing(parseDuration));

export const positiveDuration = duration.refine((ms) => ms > 0, "longer than zero");

/** The most that a database's integer column holds. */
const LARGEST = 2 ** 31 - 1;

export const wholeNumber = (least = -LARGEST): z.ZodInt => z.int().min(least).max(LARGEST);

export const name = z.string().min(1).max(250);

export const findingCodes = z.array(z.enum(FINDING_CODES));

export const aFunction = z.custom<(...args: never[]) => unknown>((value) => typeof value === "function", "a function");

/** Comes out as their number. */
export const callbacks = z
  .union([z.function(), z.array(aFunction)], "a function or a list of functions")
  .transform((given) => listOf<unknown>(given).length);

export const asset = z.strictObject(
  { asset: z.string().min(1).max(1500) },
  {
    error: (issue) => (issue.code === "invalid_type" ? 'an asset, made with asset("name")' : undefined),
  },
);

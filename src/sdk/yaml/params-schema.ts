import { z } from "zod";
import { messageOf, UserError } from "../../model/errors.ts";
import { didYouMean } from "../../model/text/nearest-name.ts";
import { isMapping } from "./data-file.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const KEYWORDS = `type default enum const title description examples format pattern minLength maxLength minimum maximum
  exclusiveMinimum exclusiveMaximum multipleOf items minItems maxItems properties required additionalProperties
  anyOf oneOf allOf`.split(/\s+/);

function typeOf(value: unknown): JsonSchema["type"] {
  if (value === null || value === undefined) return undefined;
  return Array.isArray(value) ? "array" : (typeof value as JsonSchema["type"]);
}

function paramSchema(name: string, given: unknown): z.ZodType {
  const written: JsonSchema = isMapping(given) ? given : { default: given };
  const stray = Object.keys(written).find((key) => !KEYWORDS.includes(key));
  if (stray !== undefined) {
    const wayOut =
      didYouMean(stray, KEYWORDS) || ` For a default that is a mapping, write ${name}: { default: { ... } }.`;
    throw new UserError(`${name} has "${stray}", which is not a keyword of JSON Schema.${wayOut}`);
  }
  const { default: fallback, ...rest } = written;
  let schema: z.ZodType;
  try {
    const typed = rest.enum || rest.anyOf || rest.oneOf ? rest : { type: typeOf(fallback), ...rest };
    schema = z.fromJSONSchema(typed);
  } catch (error) {
    throw new UserError(`${name} is not a JSON Schema that can be used: ${messageOf(error)}.`);
  }
  if (fallback === undefined) return schema;
  if (fallback === null) return schema.nullable().default(null);
  const [issue] = schema.safeParse(fallback).error?.issues ?? [];
  if (issue) throw new UserError(`the default of ${name} does not fit its schema: ${issue.message}.`);
  return schema.default(fallback);
}

/** As with Airflow's `Param`, each is a default or a JSON Schema. One with no default is required. */
export function paramsSchema(params: Record<string, unknown>): z.ZodType {
  return z.object(Object.fromEntries(Object.entries(params).map(([name, given]) => [name, paramSchema(name, given)])));
}

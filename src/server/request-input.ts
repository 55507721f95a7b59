import { z } from "zod";
import { messageOf } from "../model/errors.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { parseJsonObject } from "../operations/json-input.ts";
import { HttpError, invalidField } from "./http-error.ts";
import { type Http, INTEGER_PARAMS } from "./route.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema, ...described } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return described;
}

export function isIntegerParam(name: string): boolean {
  return (INTEGER_PARAMS as readonly string[]).includes(name);
}

function validated(schema: z.ZodType, input: unknown, place: string): unknown {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, 20);
  throw new HttpError(
    422,
    issues.map(({ path, message, code }) => ({
      loc: [place, ...(path as (string | number)[])],
      msg: message,
      type: code,
    })),
  );
}

export function readParams(http: Http): Record<string, string | number> {
  const params = Object.entries(http.req.param() as Record<string, string>);
  return Object.fromEntries(params.map(([name, text]) => [name, isIntegerParam(name) ? Number(text) : text]));
}

/** A query holds only text. What does not read as its type is left as it is, for the schema to refuse. */
function typed(texts: string[], { type, items }: JsonSchema): unknown {
  if (type === "array") return texts.map((text) => typed([text], items as JsonSchema));
  const text = texts.at(-1) ?? "";
  if (type === "boolean" && /^(true|1|false|0)$/i.test(text)) return /^(true|1)$/i.test(text);
  return (type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

const queryFields = new WeakMap<z.ZodObject, Map<string, JsonSchema>>();

/** A parameter that we do not know is refused: ignoring a filter would give the wrong rows. */
export function readQuery(http: Http, schema: z.ZodObject): unknown {
  const fields =
    queryFields.get(schema) ??
    new Map(Object.entries(jsonSchemaOf(schema, "input").properties as Record<string, JsonSchema>));
  queryFields.set(schema, fields);
  // Some clients send an empty value for each parameter that they have no value for.
  const given = Object.entries(http.req.queries()).filter(([, texts]) => texts.some((text) => text !== ""));
  const entries = given.map(([name, texts]) => {
    const field = fields.get(name);
    if (field !== undefined) return [name, typed(texts, field)];
    throw invalidField(["query", name], `This route has no such parameter.${didYouMean(name, fields.keys())}`);
  });
  return validated(schema, Object.fromEntries(entries), "query");
}

export async function readBody(http: Http, schema: z.ZodType, maxBytes: number, advice = ""): Promise<unknown> {
  const tooLarge = (): HttpError =>
    new HttpError(413, `The request's body may have at most ${maxBytes} bytes.${advice}`);
  if (Number(http.req.header("content-length")) > maxBytes) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of http.req.raw.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  let input: unknown;
  try {
    input = parseJsonObject(new TextDecoder().decode(Buffer.concat(chunks)), "The request's body");
  } catch (error) {
    throw invalidField(["body"], messageOf(error));
  }
  return validated(schema, input, "body");
}

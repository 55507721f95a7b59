import { z } from "zod";
import { isUserError } from "../../model/errors.ts";
import { snakeCase } from "../../model/text/snake-case.ts";
import { shown } from "../shown.ts";
import { type DataFile, isMapping, type Path } from "./data-file.ts";
import { FORMS } from "./forms.ts";

type Schema = z.core.$ZodType;

/** What YAML 1.1, and so Python, takes for booleans. */
const BOOLEAN_WORD = /^(?:(yes|on)|no|off)$/i;

export interface Reading {
  data: DataFile;
  refuse(path: Path, message: string): undefined;
}

function innerOf(schema: Schema): Schema | undefined {
  if (schema instanceof z.ZodPipe) return schema.in;
  if (schema instanceof z.ZodLazy) return schema.unwrap();
  return (schema._zod.def as { innerType?: Schema }).innerType;
}

/** Whether `value` is of the schema's form, be its details right or wrong. */
function fits(given: Schema, value: unknown, isSubstitute = false): boolean {
  const schema = (!isSubstitute && FORMS.get(given)?.schema) || given;
  if (value === null && schema instanceof z.ZodNullable) return true;
  const inner = innerOf(schema);
  if (inner !== undefined) return fits(inner, value);
  if (schema instanceof z.ZodUnion) return schema.options.some((option) => fits(option, value));
  if (schema instanceof z.ZodObject) {
    return isMapping(value) && Object.keys(schema.shape).some((name) => snakeCase(name) in value);
  }
  const type = Array.isArray(value) ? "array" : isMapping(value) ? "record" : value === null ? "null" : typeof value;
  return schema._zod.def.type === type || (type === "array" && schema instanceof z.ZodTuple);
}

const mapValues = (value: object, read: (item: unknown, key: string) => unknown): object =>
  Object.fromEntries(Object.entries(value).map(([key, item]) => [key, read(item, key)]));

/** An option left empty counts as left out, unless null means something for it. Unknown ones stay, to be refused. */
export function convertOptions(
  shape: z.ZodRawShape,
  value: object,
  path: Path,
  reading: Reading,
): Record<string, unknown> {
  const names = new Map(Object.keys(shape).map((name) => [snakeCase(name), name]));
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const name = names.get(key);
    const schema = shape[name ?? ""];
    if (name !== undefined && schema !== undefined) {
      return item === null && !fits(schema, null) ? [] : [[name, convert(schema, item, [...path, key], reading)]];
    }
    if (!Object.hasOwn(shape, key)) return [[key, item]];
    return reading.refuse([...path, key], `in YAML, "${key}" is spelt "${snakeCase(key)}".`) ?? [];
  });
  return Object.fromEntries(entries);
}

/**
 * Turns what a file says into what the SDK takes. The schema tells option names, which become camelCase, from the
 * user's own keys, and where `8080` is meant as text. The checking is left to the SDK.
 */
export function convert(schema: Schema, value: unknown, path: Path, reading: Reading): unknown {
  const form = FORMS.get(schema);
  if (form === undefined) return convertPlain(schema, value, path, reading);
  const name = String(path.findLast((key) => typeof key === "string"));
  if (!fits(form.schema, value, true))
    return reading.refuse(path, `${name} must be ${form.expected}, but is ${shown(value)}.`);
  try {
    return form.make(convertPlain(form.schema, value, path, reading) as never);
  } catch (error) {
    if (!isUserError(error)) throw error;
    return reading.refuse(path, `${name}: ${error.message}`);
  }
}

function convertPlain(schema: Schema, value: unknown, path: Path, reading: Reading): unknown {
  if (value === null) return value;
  const inner = innerOf(schema);
  if (inner !== undefined) return convert(inner, value, path, reading);
  if (schema instanceof z.ZodUnion) {
    const optionFor = (sample: unknown): Schema | undefined => schema.options.find((option) => fits(option, sample));
    // As an argument or a setting, `1.10` and `007` must arrive as typed. Only JSON, which has null, wants numbers.
    const typed = typeof value === "object" ? undefined : reading.data.typedAt(path);
    if (typed !== undefined && typed !== String(value) && optionFor("") && !optionFor(null)) return typed;
    const option =
      optionFor(value) ?? (typeof value === "object" ? undefined : optionFor(typeof value === "string" ? true : ""));
    return option === undefined ? value : convert(option, value, path, reading);
  }
  if (Array.isArray(value)) {
    const itemSchema = (index: number): Schema | null | undefined =>
      schema instanceof z.ZodTuple ? (schema.def.items[index] ?? schema.def.rest) : (schema as z.ZodArray).element;
    return value.map((item, index) => convert(itemSchema(index) ?? z.unknown(), item, [...path, index], reading));
  }
  if (isMapping(value)) {
    if (schema instanceof z.ZodObject) return convertOptions(schema.shape, value, path, reading);
    if (!(schema instanceof z.ZodRecord)) return value;
    return mapValues(value, (item, key) => convert(schema.valueType, item, [...path, key], reading));
  }
  if (schema instanceof z.ZodString && typeof value !== "string") return reading.data.typedAt(path) ?? value;
  const word = schema instanceof z.ZodBoolean && typeof value === "string" ? BOOLEAN_WORD.exec(value) : null;
  return word === null ? value : word[1] !== undefined;
}

import { Delta, Moment } from "./moment.ts";
import { Callable, defined, Float, Lookup, TemplateError, Tuple } from "./objects.ts";
import { Text, textOf } from "./text.ts";

/** Lists and dicts that were written in the template: the only ones that can hold a `Text`. */
const literals = new WeakSet<object>();

export function literal<T extends object>(container: T): T {
  literals.add(container);
  return container;
}

/** The value without any memory of who wrote it. */
export function plain(value: unknown): unknown {
  if (value instanceof Text) return textOf(value.pieces);
  if (typeof value !== "object" || value === null || !literals.has(value)) return value;
  if (Array.isArray(value)) return value.map(plain);
  return new Map([...(value as Map<unknown, unknown>)].map(([key, item]) => [key, plain(item)]));
}

export function isList(value: unknown): value is unknown[] | Set<unknown> {
  return Array.isArray(value) || value instanceof Set;
}

export function isMapping(value: unknown): value is object {
  if (typeof value !== "object" || value === null || isList(value) || ArrayBuffer.isView(value)) return false;
  return ![Text, Float, Moment, Delta, Date, Callable, Lookup].some((type) => value instanceof type);
}

export function entriesOf(mapping: object): [unknown, unknown][] {
  return mapping instanceof Map ? [...mapping] : Object.entries(mapping);
}

/** Python's name for the type, with its article. */
export function typeName(value: unknown): string {
  if (value === null || value === undefined) return "None";
  if (typeof value === "string" || value instanceof Text) return "a string";
  if (typeof value === "boolean") return "a boolean";
  if (numberIn(value) !== undefined) return "a number";
  if (value instanceof Moment || value instanceof Date) return "a datetime";
  if (value instanceof Delta) return "a timedelta";
  if (value instanceof Callable || typeof value === "function") return "a function";
  if (isList(value)) return value instanceof Tuple ? "a tuple" : "a list";
  return isMapping(value) ? "a dict" : "an object";
}

export function numberIn(value: unknown): number | undefined {
  if (value instanceof Float) return value.value;
  return ["number", "bigint", "boolean"].includes(typeof value) ? Number(value) : undefined;
}

function expected(what: string, value: unknown): never {
  throw new TemplateError(`expected ${what}, but got ${typeName(defined(value))}.`);
}

export function asNumber(value: unknown): number {
  return numberIn(value) ?? expected("a number (the int and float filters make one)", value);
}

export function asString(value: unknown): string {
  return typeof value === "string" ? value : expected("a string", value);
}

export function asMoment(value: unknown): Moment {
  return value instanceof Moment ? value : expected("a datetime", value);
}

export function asMapping(value: unknown): object {
  return isMapping(value) ? value : expected("a dict", value);
}

/** What a loop over the value gives. */
export function asItems(value: unknown): unknown[] {
  if (value instanceof Text) return asItems(plain(value));
  if (typeof value === "string" || isList(defined(value))) return [...(value as Iterable<unknown>)];
  return isMapping(value) ? entriesOf(value).map(([key]) => key) : expected("a list", value);
}

export function isTrue(value: unknown): boolean {
  const held = plain(defined(value));
  if (Array.isArray(held)) return held.length > 0;
  if (isList(held) || isMapping(held)) return asItems(held).length > 0;
  if (held instanceof Delta) return held.totalMs !== 0;
  return held instanceof Float ? held.value !== 0 : Boolean(held);
}

/** For a user's macro, which gets ordinary JavaScript values. */
export function toJavaScript(value: unknown): unknown {
  if (value instanceof Moment) return new Date(value.time);
  if (value instanceof Delta) return value.totalMs;
  if (value instanceof Float) return value.value;
  if (Array.isArray(value)) return Array.from(value, toJavaScript);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, toJavaScript(item)]));
  return value;
}

/** For every value as it enters an expression. A function can only have come from the DAG's own code. */
export function fromJavaScript(value: unknown, zone: string, holder?: unknown): unknown {
  if (value instanceof Date) return new Moment(value.getTime(), zone);
  if (typeof value !== "function") return value ?? null;
  return new Callable((args, keywords) =>
    value.apply(holder, [...args, ...(keywords.size > 0 ? [keywords] : [])].map(toJavaScript)),
  );
}

import { didYouMean } from "../../model/text/nearest-name.ts";
import { asItems, asNumber, asString, entriesOf, isList, isMapping, literal, plain, typeName } from "./coerce.ts";
import { Delta, Moment } from "./moment.ts";
import {
  type Builtin,
  Callable,
  type Keywords,
  Lookup,
  method,
  own,
  TemplateError,
  Tuple,
  Undefined,
} from "./objects.ts";
import { equal } from "./operators.ts";
import { formatField, piecesOf, print } from "./print.ts";
import { checkLength, Text } from "./text.ts";
import { strftime } from "./time-format.ts";
import { timeMembers } from "./time-members.ts";

/** A separator of commas, spaces and quotes lists the items in the author's code. Any other makes one value of them. */
export function join(items: unknown[], separator: unknown): unknown {
  const between = print(separator);
  const authored = separator instanceof Text && separator.pieces.every((piece) => typeof piece === "string");
  if (!authored || !/^[, '"]+$/.test(between)) return items.map(print).join(between);
  return new Text(items.flatMap((item, index) => (index === 0 ? piecesOf(item) : [between, ...piecesOf(item)])));
}

function strip(text: string, characters: unknown, sides: "start" | "end" | "both"): string {
  const goes = (at: number): boolean =>
    characters === undefined ? /\s/.test(text.charAt(at)) : asString(characters).includes(text.charAt(at));
  let [start, end] = [0, text.length];
  while (sides !== "end" && start < end && goes(start)) start++;
  while (sides !== "start" && start < end && goes(end - 1)) end--;
  return text.slice(start, end);
}

function split(text: string, separator: unknown, most: unknown, fromEnd: boolean): string[] {
  const between = (separator ?? null) === null ? undefined : asString(separator);
  const parts = between === undefined ? text.split(/\s+/).filter(Boolean) : text.split(between);
  const count = asNumber(most ?? -1);
  if (count < 0 || count >= parts.length - 1) return parts;
  const unsplit = parts.splice(fromEnd ? 0 : count, parts.length - count);
  const words = new RegExp(fromEnd ? `(\\s+\\S+){${count}}\\s*$` : `^\\s*(\\S+\\s+){${count}}`);
  const rest = between === undefined ? text.replace(words, "") : unsplit.join(between);
  return fromEnd ? [rest, ...parts] : [...parts, rest];
}

function replace(text: string, old: unknown, by: unknown, count: unknown = -1): string {
  const most = asNumber(count ?? -1);
  let done = 0;
  return text.replaceAll(print(old), (found) => (most < 0 || done++ < most ? print(by) : found));
}

function format(text: string, args: unknown, keywords: unknown): string {
  let next = 0;
  return text.replace(/\{\{|\}\}|\{([^{}:]*)(?::([^{}]*))?\}/g, (field, name?: string, spec = "") => {
    if (name === undefined) return field.charAt(0);
    const value = /^\d*$/.test(name)
      ? (args as unknown[])[name ? Number(name) : next++]
      : (keywords as Keywords).get(name);
    if (value === undefined) throw new TemplateError(`format() was given no value for ${field}.`);
    return value instanceof Moment && spec ? strftime(value, spec) : formatField(value, spec);
  });
}

function padded(text: string, width: unknown, spec: string): string {
  checkLength(asNumber(width));
  return formatField(text, `${spec}${asNumber(width)}`);
}

const oneOrMany = (value: unknown): string[] => (Array.isArray(value) ? value : [value]).map(asString);
const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1).toLowerCase();

export const STRING_METHODS = {
  upper: ["", (text) => text.toUpperCase()],
  lower: ["", (text) => text.toLowerCase()],
  capitalize: ["", capitalize],
  title: ["", (text) => text.replace(/\p{L}+/gu, capitalize)],
  strip: ["chars", (text, characters) => strip(text, characters, "both")],
  lstrip: ["chars", (text, characters) => strip(text, characters, "start")],
  rstrip: ["chars", (text, characters) => strip(text, characters, "end")],
  split: ["sep maxsplit", (text, separator, most) => split(text, separator, most, false)],
  rsplit: ["sep maxsplit", (text, separator, most) => split(text, separator, most, true)],
  splitlines: ["", (text) => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/))],
  replace: ["old new count", replace],
  startswith: ["prefix", (text, prefix) => oneOrMany(prefix).some((start) => text.startsWith(start))],
  endswith: ["suffix", (text, suffix) => oneOrMany(suffix).some((end) => text.endsWith(end))],
  removeprefix: [
    "prefix",
    (text, prefix) => (text.startsWith(asString(prefix)) ? text.replace(asString(prefix), "") : text),
  ],
  removesuffix: [
    "suffix",
    (text, end) => (text.endsWith(asString(end)) ? text.slice(0, text.length - asString(end).length) : text),
  ],
  find: ["sub", (text, part) => text.indexOf(asString(part))],
  count: ["sub", (text, part) => text.split(asString(part)).length - 1],
  isdigit: ["", (text) => /^\d+$/.test(text)],
  zfill: ["width", (text, width) => padded(text, width, "0")],
  ljust: ["width fillchar", (text, width, fill = " ") => padded(text, width, `${asString(fill)}<`)],
  rjust: ["width fillchar", (text, width, fill = " ") => padded(text, width, `${asString(fill)}>`)],
  format: ["*", format],
} satisfies Record<string, Builtin<string>>;

const TEXT_METHODS: Record<string, Builtin> = {
  join: ["iterable", (separator, items) => join(asItems(items), separator)],
};

function entry(mapping: object, key: unknown): unknown {
  return mapping instanceof Map ? mapping.get(key) : own(mapping as Record<string, unknown>, print(key));
}

export const pairsOf = (mapping: object): Tuple[] => entriesOf(mapping).map((pair) => literal(Tuple.from(pair)));

const DICT_METHODS: Record<string, Builtin<object>> = {
  get: [
    "key default",
    (mapping, key, fallback = null) => (entry(mapping, key) === undefined ? fallback : entry(mapping, key)),
  ],
  keys: ["", asItems],
  values: ["", (mapping) => literal(entriesOf(mapping).map(([, value]) => value))],
  items: ["", (mapping) => literal(pairsOf(mapping))],
};

const LIST_METHODS: Record<string, Builtin<unknown[]>> = {
  count: ["value", (list, value) => list.filter((item) => equal(item, value)).length],
  index: [
    "value",
    (list, value) => {
      const index = list.findIndex((item) => equal(item, value));
      return index < 0 ? new Undefined(`${print(value)} is not in the list.`) : index;
    },
  ],
};

/** What `holder.name(...)` calls, where that is one of Python's methods. */
export function methodOf(holder: unknown, name: string): Callable | undefined {
  const value = holder instanceof Text || isList(holder) ? plain(holder) : holder;
  if (typeof value === "string") return method(TEXT_METHODS, name, holder) ?? method(STRING_METHODS, name, value);
  if (isList(value)) return method(LIST_METHODS, name, [...value]);
  return isMapping(value) ? method(DICT_METHODS, name, value) : undefined;
}

/**
 * `holder.key` and `holder[key]`; `path` names the holder in messages. Only an object's own properties
 * and the tables above are ever read, so no template can reach a prototype or a constructor.
 */
export function memberOf(holder: unknown, key: unknown, path: string): unknown {
  if (holder instanceof Lookup) return holder.find(print(key));
  if (typeof key === "number" && (isList(holder) || typeof plain(holder) === "string")) {
    const items = Array.isArray(holder) ? holder : asItems(holder);
    if (key < items.length && key >= -items.length) return items.at(key) ?? null;
    return new Undefined(`${path} has ${items.length} items, and none at index ${key}.`);
  }
  const isTime = holder instanceof Moment || holder instanceof Delta;
  const members = isTime ? timeMembers(holder) : holder instanceof Callable ? holder.members : holder;
  const found = isMapping(members) ? entry(members, key) : undefined;
  if (found !== undefined) return found;
  const name = print(key);
  if (!isMapping(members)) return new Undefined(`${path} is ${typeName(holder)}, which has no "${name}".`);
  return new Undefined(`${path} has no "${name}".${didYouMean(name, asItems(members).map(print))}`);
}

export function slice(holder: unknown, start: unknown, stop: unknown, step: unknown): unknown {
  const items = asItems(holder);
  const stride = asNumber(step ?? 1);
  if (stride === 0) throw new TemplateError("a slice's step cannot be 0.");
  const bound = (index: unknown): number | undefined => {
    if (index === null) return undefined;
    // Backwards is forwards over the reversed items.
    return stride > 0 ? asNumber(index) : -asNumber(index) - 1;
  };
  const ranged = (stride > 0 ? items : items.reverse()).slice(bound(start), bound(stop));
  const picked = ranged.filter((_, index) => index % stride === 0);
  return typeof plain(holder) === "string" ? picked.join("") : literal(picked);
}

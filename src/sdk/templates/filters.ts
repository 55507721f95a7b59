import { didYouMean } from "../../model/text/nearest-name.ts";
import { percentEncode } from "../../model/text/percent-encode.ts";
import {
  asItems,
  asMapping,
  asMoment,
  asNumber,
  asString,
  entriesOf,
  fromJavaScript,
  isList,
  isMapping,
  isTrue,
  numberIn,
  plain,
} from "./coerce.ts";
import { passes } from "./jinja-tests.ts";
import { join, memberOf, pairsOf, STRING_METHODS } from "./members.ts";
import {
  type Builtin,
  defined,
  Float,
  float,
  inOrder,
  type Keywords,
  method,
  own,
  TemplateError,
  Tuple,
  Undefined,
} from "./objects.ts";
import { compare, narrow, operate } from "./operators.ts";
import { fixed, percentFormat, print, repr, toJson } from "./print.ts";
import { checkLength, Text } from "./text.ts";
import { strftime } from "./time-format.ts";

function urlencode(value: unknown): Text {
  const pair = (parts: unknown[]): string =>
    parts.map((part) => percentEncode(print(part)).replaceAll("%20", "+")).join("=");
  const text = isMapping(value)
    ? entriesOf(value).map(pair).join("&")
    : percentEncode(print(value)).replaceAll("%2F", "/");
  return new Text([{ value, text, encoded: "url" }]);
}

function tojson(value: unknown, indent: unknown): Text {
  return new Text([{ value, text: toJson(value, true, numberIn(indent)), encoded: "json" }]);
}

function identifiers(given: unknown): Text {
  const names = (isList(given) ? [...given] : [given]).map((value) => ({
    value,
    text: print(value),
    identifier: true,
  }));
  return new Text(names.flatMap((name, index) => (index === 0 ? [name] : [", ", name])));
}

/** Jinja gives 0 for what is no number. Here that needs a `default`, so that a typo cannot become a zero. */
function toNumber(value: unknown, fallback: unknown, convert: (number: number) => unknown): unknown {
  const isDecimal = typeof value === "string" && /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value.trim());
  const number = isDecimal ? Number(value) : numberIn(value);
  if (number !== undefined) return convert(number);
  if (fallback === undefined) throw new TemplateError(`${repr(value)} is not a number, and the filter has no default.`);
  return fallback;
}

function toInteger(value: unknown, fallback: unknown): unknown {
  const digits = typeof value === "string" || typeof value === "bigint" ? String(value).trim() : "";
  return /^-?\d+$/.test(digits) ? narrow(BigInt(digits)) : toNumber(value, fallback, Math.trunc);
}

function round(value: unknown, precision: unknown = 0, how: unknown = "common"): unknown {
  const [number, digits] = [asNumber(value), asNumber(precision)];
  const direction = own({ floor: Math.floor, ceil: Math.ceil }, asString(how));
  if (direction) return float(direction(number * 10 ** digits) / 10 ** digits);
  return Number.isInteger(value) ? Number(fixed(number, digits)) : float(Number(fixed(number, digits)));
}

function attributeOf(item: unknown, attribute: unknown): unknown {
  if ((attribute ?? null) === null) return item;
  const keys = print(attribute).split(".");
  return keys.reduce(
    (holder, key) => memberOf(defined(holder), /^\d+$/.test(key) ? Number(key) : key, "an item"),
    item,
  );
}

function sortKey(item: unknown, caseSensitive: unknown, attribute: unknown): unknown {
  const key = defined(attributeOf(item, attribute));
  return typeof key === "string" && !caseSensitive ? key.toLowerCase() : key;
}

function sorted(value: unknown, reverse?: unknown, caseSensitive?: unknown, attribute?: unknown): unknown[] {
  const key = (item: unknown): unknown => sortKey(item, caseSensitive, attribute);
  return asItems(value).sort((a, b) => compare(key(a), key(b)) * (reverse ? -1 : 1));
}

function unique(value: unknown, caseSensitive: unknown, attribute: unknown): unknown[] {
  const seen = new Set<string>();
  return asItems(value).filter((item) => seen.size < seen.add(repr(sortKey(item, caseSensitive, attribute))).size);
}

function selecting(keep: boolean, byAttribute: boolean): Builtin {
  const run = (value: unknown, attribute: unknown, test?: unknown, argument?: unknown): unknown[] =>
    asItems(value).filter((item) => {
      const subject = attributeOf(item, attribute);
      return keep === (test === undefined ? isTrue(subject) : passes(asString(test), subject, argument));
    });
  return byAttribute ? ["attribute test value", run] : ["test value", (value, ...test) => run(value, null, ...test)];
}

function indent(value: unknown, width: unknown = 4, first: unknown = false): string {
  checkLength(numberIn(width) ?? 0);
  const margin = typeof width === "string" ? width : " ".repeat(asNumber(width));
  return (first ? margin : "") + print(value).replace(/\n(?=[^\n])/g, () => `\n${margin}`);
}

const firstOf = (items: unknown[]): unknown => (items.length > 0 ? items[0] : new Undefined("the list is empty."));
const onText = ([parameters, run]: Builtin<string>): Builtin => [
  parameters,
  (value, ...args) => run(print(value), ...args),
];
const formatted = (format: string): Builtin => [
  "",
  (value) => (value === null ? null : strftime(asMoment(value), format)),
];
const HTML: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;" };
const escapeMarkup = (text: string): string => text.replace(/[&<>"']/g, (character) => HTML[character] ?? "");

const FILTERS: Record<string, Builtin> = {
  ds: formatted("%F"),
  ds_nodash: formatted("%Y%m%d"),
  ts: ["", (value) => (value === null ? null : asMoment(value).iso())],
  ts_nodash: formatted("%Y%m%dT%H%M%S"),
  ts_nodash_with_tz: [
    "",
    (value) =>
      value === null
        ? null
        : asMoment(value)
            .iso()
            .replace(/:|(?<!T.*)-/g, ""),
  ],
  upper: onText(STRING_METHODS.upper),
  lower: onText(STRING_METHODS.lower),
  capitalize: onText(STRING_METHODS.capitalize),
  title: onText(STRING_METHODS.title),
  trim: onText(STRING_METHODS.strip),
  replace: onText(STRING_METHODS.replace),
  format: ["*", (value, args) => percentFormat(print(value), args as unknown[])],
  indent: ["width first", indent],
  escape: onText(["", escapeMarkup]),
  e: onText(["", escapeMarkup]),
  string: ["", print],
  // No filter turns a value into code.
  safe: ["", (value) => value],

  identifier: ["", identifiers],
  int: ["default", toInteger],
  float: ["default", (value, fallback) => toNumber(value, fallback, float)],
  abs: ["", (value) => (value instanceof Float ? new Float(Math.abs(value.value)) : Math.abs(asNumber(value)))],
  round: ["precision method", round],
  tojson: ["indent", tojson],
  urlencode: ["", urlencode],
  length: ["", (value) => asItems(value).length],
  count: ["", (value) => asItems(value).length],
  list: ["", asItems],
  tuple: ["", (value) => Tuple.from(asItems(value))],
  items: ["", (value) => pairsOf(asMapping(value))],
  dictsort: ["", (value) => sorted(pairsOf(asMapping(value)), false, false, 0)],
  first: ["", (value) => firstOf(asItems(value))],
  last: ["", (value) => firstOf(asItems(value).reverse())],
  reverse: ["", (value) => (typeof value === "string" ? asItems(value).reverse().join("") : asItems(value).reverse())],
  sort: ["reverse case_sensitive attribute", sorted],
  unique: ["case_sensitive attribute", unique],
  min: ["case_sensitive attribute", (value, ...order) => firstOf(sorted(value, false, ...order))],
  max: ["case_sensitive attribute", (value, ...order) => firstOf(sorted(value, true, ...order))],
  sum: [
    "attribute start",
    (value, attribute, start = 0) =>
      asItems(value).reduce((total, item) => operate("+", total, defined(attributeOf(item, attribute))), start),
  ],
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),
};

export const FILTER_NAMES = [...Object.keys(FILTERS), "default", "d", "join", "map"];

function map(items: unknown[], [name, ...args]: unknown[], keywords: Keywords, zone: string): unknown[] {
  if (name !== undefined) {
    return items.map((item) => plain(applyFilter(asString(name), fromJavaScript(item, zone), args, keywords, zone)));
  }
  const [attribute, fallback] = inOrder("map", ["attribute", "default"], [], keywords);
  const found = items.map((item) => attributeOf(item, attribute));
  return found.map((item) => (item instanceof Undefined && fallback !== undefined ? fallback : defined(item)));
}

export function applyFilter(name: string, operand: unknown, given: unknown[], named: Keywords, zone: string): unknown {
  if (name === "join") {
    const [separator = "", attribute] = inOrder(name, ["d", "attribute"], given, named);
    return join(
      asItems(operand).map((item) => fromJavaScript(attributeOf(item, attribute), zone)),
      separator,
    );
  }
  if (name === "safe" && operand instanceof Text) return operand;
  const [value, args] = [plain(operand), given.map(plain)];
  const keywords = new Map([...named].map(([key, argument]) => [key, plain(argument)]));
  if (name === "default" || name === "d") {
    const [fallback = "", alsoIfFalse] = inOrder(name, ["default_value", "boolean"], args, keywords);
    return value instanceof Undefined || (alsoIfFalse && !isTrue(value)) ? fallback : operand;
  }
  if (name === "map") return map(asItems(value), args, keywords, zone);
  const [, not, test] = /^is (not )?(.*)/.exec(name) ?? [];
  if (test !== undefined) return passes(test, value, args[0]) !== Boolean(not);
  const filter = method(FILTERS, name, defined(value));
  if (!filter) throw new TemplateError(`there is no filter "${name}".${didYouMean(name, FILTER_NAMES)}`);
  return filter.run(args, keywords);
}

import { didYouMean } from "../../model/text/nearest-name.ts";
import { asNumber, isList, isMapping, typeName } from "./coerce.ts";
import { defined, Float, own, TemplateError, Undefined } from "./objects.ts";
import { COMPARISONS } from "./operators.ts";
import { print } from "./print.ts";

type Test = (value: unknown, argument: unknown) => boolean;

const ALIASES = {
  eq: "==",
  equalto: "==",
  sameas: "==",
  ne: "!=",
  lt: "<",
  lessthan: "<",
  le: "<=",
  gt: ">",
  greaterthan: ">",
  ge: ">=",
};

const isSequence: Test = (value) => typeof value === "string" || isList(value) || isMapping(value);

/** What may follow `is`. */
const TESTS: Record<string, Test | undefined> = {
  ...COMPARISONS,
  ...Object.fromEntries(Object.entries(ALIASES).map(([name, operator]) => [name, COMPARISONS[operator]])),
  defined: (value) => !(value instanceof Undefined),
  undefined: (value) => value instanceof Undefined,
  none: (value) => value === null,
  true: (value) => value === true,
  false: (value) => value === false,
  boolean: (value) => typeof value === "boolean",
  string: (value) => typeof value === "string",
  number: (value) => typeName(value) === "a number",
  integer: (value) => typeof value === "bigint" || Number.isInteger(value),
  float: (value) => value instanceof Float || (typeof value === "number" && !Number.isInteger(value)),
  mapping: isMapping,
  sequence: isSequence,
  iterable: isSequence,
  odd: (value) => Math.abs(asNumber(value)) % 2 === 1,
  even: (value) => asNumber(value) % 2 === 0,
  divisibleby: (value, divisor) => asNumber(value) % asNumber(divisor) === 0,
  lower: (value) => print(value) === print(value).toLowerCase(),
  upper: (value) => print(value) === print(value).toUpperCase(),
};

export const TEST_NAMES = Object.keys(TESTS);

export function passes(name: string, value: unknown, argument?: unknown): boolean {
  const test = own(TESTS, name);
  if (!test) throw new TemplateError(`there is no test "${name}".${didYouMean(name, TEST_NAMES)}`);
  return test(name === "defined" || name === "undefined" ? value : defined(value), argument);
}

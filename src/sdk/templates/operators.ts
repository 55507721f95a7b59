import { asItems, asNumber, asString, entriesOf, isList, isMapping, numberIn, plain, typeName } from "./coerce.ts";
import { Delta, Moment } from "./moment.ts";
import { Float, float, own, TemplateError, Tuple } from "./objects.ts";
import { percentFormat, piecesOf } from "./print.ts";
import { checkLength, type Piece, Text } from "./text.ts";

function rank(value: unknown): [kind: string, key: number | bigint | string] | undefined {
  if (typeof value === "string") return ["string", value];
  if (value instanceof Moment) return ["time", value.time];
  if (value instanceof Date) return ["time", value.getTime()];
  if (value instanceof Delta) return ["delta", value.totalMs];
  const number = typeof value === "bigint" ? value : numberIn(value);
  return number === undefined ? undefined : ["number", number];
}

/** Negative when `a` comes first. */
export function compare(a: unknown, b: unknown): number {
  if (Array.isArray(a) && Array.isArray(b)) {
    const at = a.findIndex((item, index) => index < b.length && !equal(item, b[index]));
    return at < 0 ? a.length - b.length : compare(a[at], b[at]);
  }
  const [left, right] = [rank(a), rank(b)];
  if (!left || left[0] !== right?.[0]) throw new TemplateError(`cannot compare ${typeName(a)} with ${typeName(b)}.`);
  return left[1] < right[1] ? -1 : left[1] > right[1] ? 1 : 0;
}

export function equal(a: unknown, b: unknown): boolean {
  if ((a ?? null) === (b ?? null)) return true;
  if (isList(a) && isList(b)) {
    const [left, right] = [[...a], [...b]];
    return left.length === right.length && left.every((item, index) => equal(item, right[index]));
  }
  if (isMapping(a) && isMapping(b)) {
    const [left, right] = [entriesOf(a), new Map(entriesOf(b))];
    return left.length === right.size && left.every(([key, item]) => right.has(key) && equal(item, right.get(key)));
  }
  const kind = rank(a)?.[0];
  return kind !== undefined && kind === rank(b)?.[0] && compare(a, b) === 0;
}

function contains(container: unknown, item: unknown): boolean {
  if (typeof container === "string") return container.includes(asString(item));
  return asItems(container).some((candidate) => equal(candidate, item));
}

export const COMPARISONS: Record<string, (a: unknown, b: unknown) => boolean> = {
  "==": equal,
  "!=": (a, b) => !equal(a, b),
  "<": (a, b) => compare(a, b) < 0,
  "<=": (a, b) => compare(a, b) <= 0,
  ">": (a, b) => compare(a, b) > 0,
  ">=": (a, b) => compare(a, b) >= 0,
  in: (a, b) => contains(b, a),
  "not in": (a, b) => !contains(b, a),
};

const ON_NUMBERS: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "//": (a, b) => Math.floor(a / b),
  "%": (a, b) => a - b * Math.floor(a / b),
  "**": (a, b) => a ** b,
};

const modulo = (a: bigint, b: bigint): bigint => ((a % b) + b) % b;

/** Ids and nanosecond times go past 2^53, where Python's integers stay exact. */
const ON_INTEGERS: Record<string, (a: bigint, b: bigint) => bigint> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "//": (a, b) => (a - modulo(a, b)) / b,
  "%": modulo,
  "**": (a, b) => a ** b,
};

export const narrow = (value: bigint): bigint | number => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

function onNumbers(operator: string, a: unknown, b: unknown): unknown {
  const result = own(ON_NUMBERS, operator)?.(asNumber(a), asNumber(b)) ?? Number.NaN;
  if (!Number.isFinite(result)) throw new TemplateError(`${asNumber(a)} ${operator} ${asNumber(b)} has no result.`);
  const exact = own(ON_INTEGERS, operator);
  const whole = [a, b, result].every((value) => !(value instanceof Float) && Number.isInteger(numberIn(value)));
  if (!exact || !whole || (operator === "**" && asNumber(b) < 0)) return float(result);
  return narrow(exact(BigInt(a as number), BigInt(b as number)));
}

function onTimes(operator: string, a: unknown, b: unknown): unknown {
  if (operator === "-" && b instanceof Delta) return onTimes("+", a, b.times(-1));
  if (operator === "-" && a instanceof Moment && b instanceof Moment) return a.since(b);
  if (operator === "+" && b instanceof Delta) {
    if (a instanceof Moment) return a.plus(b);
    if (a instanceof Delta) return new Delta(a.months + b.months, a.days + b.days, a.ms + b.ms);
  }
  const factor = numberIn(b);
  if (!(a instanceof Delta) || factor === undefined) return undefined;
  return operator === "*" ? a.times(factor) : operator === "/" ? a.times(1 / factor) : undefined;
}

function onSequences(operator: string, a: unknown, b: unknown): unknown {
  if (operator === "+" && Array.isArray(a) && Array.isArray(b)) return a.concat(b);
  if (operator === "%" && typeof a === "string") return percentFormat(a, b instanceof Tuple ? b : [b]);
  if (operator !== "*" || typeof b !== "number" || !(typeof a === "string" || Array.isArray(a))) return undefined;
  checkLength(Math.max(a.length, 1) * b);
  return typeof a === "string" ? a.repeat(Math.max(b, 0)) : Array.from({ length: b }, () => a).flat();
}

function glue(left: unknown, right: unknown): Text {
  const parts = (value: unknown): readonly Piece[] => (value instanceof Text ? value.pieces : piecesOf(value));
  return new Text([...parts(left), ...parts(right)], true);
}

/** Every binary operator but `and` and `or`. */
export function operate(operator: string, left: unknown, right: unknown): unknown {
  const [a, b] = [plain(left), plain(right)];
  if (operator === "~" || (operator === "+" && typeof a === "string" && typeof b === "string")) {
    if (typeof a === "string" && typeof b === "string") checkLength(a.length + b.length);
    return glue(left, right);
  }
  const comparison = own(COMPARISONS, operator);
  if (comparison) return comparison(a, b);
  if (numberIn(a) !== undefined && numberIn(b) !== undefined) return onNumbers(operator, a, b);
  const apply = (x: unknown, y: unknown): unknown => onTimes(operator, x, y) ?? onSequences(operator, x, y);
  const result = apply(a, b) ?? (operator === "+" || operator === "*" ? apply(b, a) : undefined);
  if (result === undefined) throw new TemplateError(`cannot work out ${typeName(a)} ${operator} ${typeName(b)}.`);
  return result;
}

import { asNumber, entriesOf, isList, isMapping, plain, typeName } from "./coerce.ts";
import { Delta, Moment } from "./moment.ts";
import { defined, Float, TemplateError, Tuple } from "./objects.ts";
import { checkLength, type Piece, printedPieces, Text } from "./text.ts";

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const hex = (character: string, width: number): string => character.charCodeAt(0).toString(16).padStart(width, "0");

function printFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16)) {
    return value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  }
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Python's `repr`. */
export function repr(value: unknown): string {
  if (typeof value !== "string") return print(value);
  const quote = value.includes("'") && !value.includes('"') ? '"' : "'";
  const escaped = value.replace(/[\\'"\p{Cc}]/gu, (character) => {
    if (character === "\\" || character === quote) return `\\${character}`;
    return /['"]/.test(character) ? character : (ESCAPES[character] ?? `\\x${hex(character, 2)}`);
  });
  return quote + escaped + quote;
}

/** Python's `str`. */
export function print(anything: unknown): string {
  const value = plain(defined(anything));
  if (typeof value === "string") return value;
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return Number.isInteger(value) ? String(BigInt(value)) : printFloat(value);
  if (value instanceof Float) return printFloat(value.value);
  if (typeof value === "bigint" || value instanceof Moment || value instanceof Delta) return String(value);
  if (value instanceof Date) return String(new Moment(value.getTime(), "UTC"));
  if (value instanceof Uint8Array) return `b${repr(Buffer.from(value).toString("latin1"))}`;
  if (value instanceof Tuple) return `(${value.map(repr).join(", ")}${value.length === 1 ? "," : ""})`;
  if (isList(value)) return `[${Array.from(value, repr).join(", ")}]`;
  if (isMapping(value))
    return `{${entriesOf(value)
      .map((entry) => entry.map(repr).join(": "))
      .join(", ")}}`;
  throw new TemplateError(`${typeName(value)} cannot be printed. Call it, or name one of its members.`);
}

export function piecesOf(value: unknown): readonly Piece[] {
  return value instanceof Text ? printedPieces(value) : [{ value: plain(value), text: print(value) }];
}

/** Python's `json.dumps`, which writes only ASCII. */
export function toJson(value: unknown, sorted: boolean, indent?: number, margin = "\n"): string {
  const inner = margin + " ".repeat(Math.min(indent ?? 0, 100));
  const child = (item: unknown): string => toJson(item, sorted, indent, inner);
  const wrap = (open: string, items: string[], close: string): string =>
    indent === undefined || items.length === 0
      ? open + items.join(", ") + close
      : open + inner + items.join(`,${inner}`) + margin + close;

  if (defined(value) === null || typeof value === "boolean") return String(value ?? null);
  if (value instanceof Moment) return child(value.iso());
  if (value instanceof Date) return child(new Moment(value.getTime(), "UTC"));
  if (typeof value === "string") {
    return JSON.stringify(value).replace(/[^ -~]/g, (character) => `\\u${hex(character, 4)}`);
  }
  if (isList(value)) return wrap("[", Array.from(value, child), "]");
  if (isMapping(value)) {
    const entries = entriesOf(value).map(([key, item]) => [print(key), item] as const);
    if (sorted) entries.sort(([a], [b]) => (a < b ? -1 : 1));
    return wrap(
      "{",
      entries.map(([key, item]) => `${child(key)}: ${child(item)}`),
      "}",
    );
  }
  if (typeName(value) === "a number" && Number.isFinite(asNumber(value))) return print(value);
  throw new TemplateError(`${print(value)} has no form in JSON.`);
}

/** Python rounds an exact half to the even neighbour, where `toFixed` rounds it up. */
export function fixed(value: number, digits: number): string {
  if (digits < 0) return String(Number(fixed(value / 10 ** -digits, 0)) * 10 ** -digits);
  const tie = /^(.*[02468])\.?50{25}$/.exec(value.toFixed(Math.min(digits, 70) + 26));
  return tie?.[1] ?? value.toFixed(Math.min(digits, 70));
}

/** One field of `str.format`: `02d`, `>8`, `,.2f`. */
export function formatField(value: unknown, spec: string): string {
  const parts = /^(?:(.)?([<>]))?(0)?(\d*)(,)?(?:\.(\d+))?([sdf]?)$/.exec(spec);
  if (parts === null) throw new TemplateError(`the format "${spec}" is not one that Millrace knows.`);
  const [, fill = " ", align, zero, width, grouped, precision, type] = parts;
  checkLength(Number(width));
  let text = print(value);
  if (type === "f") text = fixed(asNumber(value), Number(precision ?? 6));
  else if (type === "d" && typeof value !== "bigint") text = print(Math.trunc(asNumber(value)));
  else if (precision !== undefined) text = asText(value).slice(0, Number(precision));
  if (grouped) text = text.replace(/\d+/, (digits) => BigInt(digits).toLocaleString("en-US"));
  if (zero)
    return text.replace(/^(-?)(.*)/s, (_, sign, rest) => sign + rest.padStart(Number(width) - sign.length, "0"));
  const left = align === undefined ? typeof value === "string" : align === "<";
  return left ? text.padEnd(Number(width), fill) : text.padStart(Number(width), fill);
}

function asText(value: unknown): string {
  if (typeof value === "string") return value;
  throw new TemplateError('a precision on a number needs the type f, as in ".2f".');
}

/** Python's `"%s-%02d" % values`. */
export function percentFormat(format: string, values: readonly unknown[]): string {
  let used = 0;
  const text = format.replace(/%(-?)([\d.]*)(.?)/g, (_, left, size, type: string) => {
    if (type === "%") return "%";
    const spec = `${left ? "<" : ">"}${size}${type === "i" ? "d" : type || "%"}`;
    return used++ < values.length ? formatField(values[used - 1], spec) : "";
  });
  if (used !== values.length) throw new TemplateError(`"${format}" takes ${used} values, but got ${values.length}.`);
  return text;
}

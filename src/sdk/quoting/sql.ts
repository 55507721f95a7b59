import { isList, isMapping, numberIn } from "../templates/coerce.ts";
import { Moment } from "../templates/moment.ts";
import { print, toJson } from "../templates/print.ts";
import { type Piece, refusal, type Value } from "../templates/text.ts";
import { HOLE } from "./holes.ts";
import { type Place, placesOf, takesParameters } from "./sql-places.ts";
import { type SqlDialect, splitStatements, type Token } from "./sql-tokens.ts";

/** One statement, with the values to bind. */
export interface SqlStatement {
  /** The text around the parameters: join these with the placeholders of your driver. */
  parts: string[];
  parameters: (string | Uint8Array)[];
}

/** Code, or something to bind. */
type Part = string | { bound: string | Uint8Array };

const NAME = /^[\p{L}_][\p{L}\p{N}_]*(\.[\p{L}_][\p{L}\p{N}_]*)*$/u;
const PART_OF_NAME = /^[\p{L}\p{N}_]+$/u;
/** Dates, paths and words: nothing that could end a string or a function's body. */
const PLAIN_TEXT = /^[\p{L}\p{N}_ .,:+=@/-]*$/u;
/** A function's body is code, in which we cannot tell whether a value is in quotes. */
const PLAIN_IN_BODY = /^(\w+(\.\w+)*|\d{4}-\d\d-\d\d([ T][\d:.+-]*\d)?)$/;
const TYPED_LITERAL = /(?:^| )(DATE|TIMESTAMP(?:TZ)?|TIME(?:TZ)?|INTERVAL|JSONB?|UUID)((?: WITH(?:OUT)? TIME ZONE)?)$/;

/** `text` with its holes filled. */
function filled(
  text: string,
  values: readonly Value[],
  fill: (value: Value) => string = (value) => value.text,
): string {
  let next = 0;
  return text.replaceAll(HOLE, () => fill(values[next++] as Value));
}

function inline({ text, values }: Token, allowed: RegExp, reason: string): string {
  return filled(text, values, (value) => {
    if (!allowed.test(value.text)) throw refusal(value, reason);
    return value.text;
  });
}

const NOT_A_NAME = "stands for a name in SQL, which cannot be bound, and is not a plain one (letters, digits and _).";
const NOT_PLAIN = "stands where the database takes no parameters, and is not plain text. Use it in a query instead.";

/** Numbers, booleans and NULL are written out: they cannot be anything else, and so keep their types. */
function constant(value: unknown): string | undefined {
  if (value === null || value === undefined) return "NULL";
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  const number = numberIn(value) ?? Number.NaN;
  if (!Number.isFinite(number)) return undefined;
  return number < 0 ? `(${print(value)})` : print(value);
}

function bound(value: unknown): Part {
  if (value instanceof Uint8Array) return { bound: value };
  if (isList(value) || isMapping(value)) return { bound: toJson(value, false) };
  return constant(value) ?? { bound: print(value instanceof Date ? new Moment(value.getTime(), "UTC") : value) };
}

/** Rewrites the tokens of one statement that hold values. */
class Binder {
  readonly parts = new Map<Token, Part[]>();
  readonly #code: Token[];
  readonly #postgres: boolean;
  readonly #binds: boolean;

  constructor(code: Token[], dialect: SqlDialect) {
    this.#code = code;
    this.#postgres = dialect === "postgres";
    this.#binds = takesParameters(code);
    for (const [at, place] of placesOf(code).entries()) {
      const token = code[at] as Token;
      if (token.values.length > 0) this.parts.set(token, this.#rewrite(token, at, place));
    }
  }

  #word(at: number): string {
    return this.#code[at]?.upper ?? "";
  }

  #drop(from: number, to: number): void {
    for (const token of this.#code.slice(from, to)) this.parts.set(token, []);
  }

  #rewrite(token: Token, at: number, place: Place): Part[] {
    const { kind, text, values } = token;
    if (text === HOLE) return this.#bare(token, at, place);
    const isName = place !== "value" || !this.#binds || values.some((value) => value.identifier);
    if (kind === "word" || kind === "name" || (kind === "double" && isName)) {
      return [inline(token, PART_OF_NAME, NOT_A_NAME)];
    }
    if (kind === "dollar" && !this.#binds) return [inline(token, PLAIN_IN_BODY, NOT_PLAIN)];
    if (kind === "prefixed" || !this.#binds) return [inline(token, PLAIN_TEXT, NOT_PLAIN)];
    if (kind === "escaped") {
      const [first, ...rest] = text.split(HOLE);
      const joined = rest.flatMap((part, index) => ["' || ", { bound: values[index]?.text ?? "" }, ` || E'${part}`]);
      return [`(${first}`, ...joined, ")"];
    }
    const quote = kind === "dollar" ? text.slice(0, text.indexOf("$", 1) + 1) : text.charAt(0);
    const inside = text.slice(quote.length, -quote.length);
    return this.#typed(
      { bound: filled(kind === "dollar" ? inside : inside.replaceAll(quote + quote, quote), values) },
      at,
    );
  }

  /** `DATE '...'` takes no parameter, but a cast does. */
  #typed(part: Part, at: number): Part[] {
    const before = [4, 3, 2, 1].map((back) => this.#word(at - back)).join(" ");
    const type = this.#postgres ? TYPED_LITERAL.exec(before)?.[0].trim() : undefined;
    if (type === undefined) return [part];
    this.#drop(at - type.split(" ").length, at);
    const hasUnit = type === "INTERVAL" && /^(YEAR|MONTH|DAY|HOUR|MINUTE|SECOND)$/.test(this.#word(at + 1));
    if (!hasUnit) return ["CAST(", part, ` AS ${type})`];
    this.#drop(at + 1, at + 2);
    return ["CAST(", part, ` || ' ${this.#word(at + 1)}' AS INTERVAL)`];
  }

  #bare(token: Token, at: number, place: Place): Part[] {
    const printed = token.values[0] as Value;
    const value = printed.encoded ? printed.text : printed.value;
    const isNumber = typeof value !== "boolean" && Number.isFinite(numberIn(value));
    if (isNumber) return [bound(value)];
    if (place === "name" || printed.identifier) return [inline(token, NAME, NOT_A_NAME)];
    if (!this.#binds) return [constant(value) ?? inline(token, NAME, NOT_PLAIN)];
    if (place === "either" && constant(value) === undefined && NAME.test(printed.text)) {
      throw refusal(printed, "could be a column or a text here. Write {{ x | identifier }} or '{{ x }}'.");
    }
    return (isList(value) && this.#list([...value], at)) || this.#typed(bound(value), at);
  }

  /** After `IN`, or in `ANY( )`, a list is its items. */
  #list(items: unknown[], at: number): Part[] | undefined {
    const bracketed = this.#word(at - 1) === "(" && this.#word(at + 1) === ")";
    const keywordAt = bracketed ? at - 2 : at - 1;
    if (this.#postgres && /^(ANY|ALL)$/.test(this.#word(keywordAt))) {
      const element = (item: unknown): string =>
        item === null ? "NULL" : `"${print(item).replace(/["\\]/g, "\\$&")}"`;
      return [{ bound: `{${items.map(element).join(",")}}` }];
    }
    if (this.#word(keywordAt) !== "IN") return undefined;
    const listed = items.flatMap((item, index) => (index === 0 ? [bound(item)] : [", ", bound(item)]));
    if (items.length > 0 || !this.#postgres) return bracketed ? listed : ["(", ...listed, ")"];
    // PostgreSQL has no `IN ()`.
    const negated = this.#word(keywordAt - 1) === "NOT";
    this.#drop(negated ? keywordAt - 1 : keywordAt, bracketed ? at + 2 : at);
    return [negated ? "<> ALL('{}')" : "= ANY('{}')"];
  }
}

function shownPart(part: Part): string {
  if (typeof part === "string") return part;
  const { bound } = part;
  return typeof bound === "string" ? `'${bound.replaceAll("'", "''")}'` : `X'${Buffer.from(bound).toString("hex")}'`;
}

/** `shown` has each parameter in its place, for people to read. */
export function statementsOf(pieces: readonly Piece[], dialect: SqlDialect): { result: SqlStatement[]; shown: string } {
  const result: SqlStatement[] = [];
  let shown = "";
  for (const tokens of splitStatements(pieces, dialect)) {
    const code = tokens.filter(({ kind }) => kind !== "gap");
    const { parts: rewritten } = new Binder(code, dialect);
    const statement: SqlStatement = { parts: [""], parameters: [] };
    for (const token of tokens) {
      const isGap = token.kind === "gap";
      for (const part of rewritten.get(token) ?? [token.text]) {
        shown += isGap ? filled(token.text, token.values) : shownPart(part);
        if (typeof part !== "string") {
          statement.parameters.push(part.bound);
          statement.parts.push("");
        } else if (!isGap || statement.parts[0] !== "") {
          statement.parts[statement.parts.length - 1] += isGap ? part.replaceAll(HOLE, "_") : part;
        }
      }
    }
    if (code.some(({ text }) => text !== ";")) result.push(statement);
  }
  return { result, shown };
}

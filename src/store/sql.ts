import type { Page } from "../model/store.ts";

export type Dialect = "sqlite" | "postgres";
export type Value = string | number | Uint8Array | null;
/** Only PostgreSQL is given lists. */
export type Param = Value | Value[];

export interface Statement {
  text: string;
  params: Param[];
}

/** A piece of SQL. Given a dialect, it returns its text and adds its values to `params`. */
export type Sql = (dialect: Dialect, params: Param[]) => string;

/** PostgreSQL refuses NUL, and UTF-8 has no lone surrogates: in both databases they become U+FFFD. */
export function storableText(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
}

function bind(value: Param, dialect: Dialect, params: Param[]): string {
  params.push(typeof value === "string" ? storableText(value) : value);
  return dialect === "sqlite" ? "?" : `$${params.length}`;
}

/** Values are bound, and other pieces are spliced in. Booleans are stored as 0 and 1. */
export function sql(texts: TemplateStringsArray, ...parts: (Sql | Value)[]): Sql {
  return (dialect, params) =>
    parts.reduce<string>(
      (text, part, index) =>
        text + (typeof part === "function" ? part(dialect, params) : bind(part, dialect, params)) + texts[index + 1],
      texts[0] ?? "",
    );
}

/** For text of our own, never a user's. */
export function raw(text: string): Sql {
  return () => text;
}

export function byDialect(forms: Record<Dialect, Sql>): Sql {
  return (dialect, params) => forms[dialect](dialect, params);
}

export function render(piece: Sql, dialect: Dialect): Statement {
  const params: Param[] = [];
  return { text: piece(dialect, params), params };
}

/** A list of any length is one parameter. A list of one is an equality, which lets an index give the order. */
export function oneOf(column: string, values: readonly (string | number)[]): Sql {
  const [first] = values;
  if (first === undefined) return raw("1 = 0");
  if (values.length === 1) return sql`${raw(column)} = ${first}`;
  const list = values.map((value) => (typeof value === "string" ? storableText(value) : value));
  return (dialect, params) =>
    dialect === "sqlite"
      ? `${column} in (select value from json_each(${bind(JSON.stringify(list), dialect, params)}))`
      : `${column} = any(${bind(list, dialect, params)})`;
}

/** All of the conditions, leaving out those that are false or undefined. */
export function where(...conditions: (Sql | false | undefined)[]): Sql {
  const given = conditions.filter((condition) => typeof condition === "function");
  return (dialect, params) =>
    given.length === 0 ? "" : `where ${given.map((condition) => condition(dialect, params)).join(" and ")}`;
}

export function paged({ limit = Infinity, offset = 0 }: Page = {}): Sql {
  // SQLite prepares a statement again whenever a bare parameter in its limit is bound.
  return sql`limit cast(${Math.min(limit, Number.MAX_SAFE_INTEGER)} as bigint) offset cast(${offset} as bigint)`;
}

export function direction(newestFirst: boolean | undefined): Sql {
  return raw(newestFirst ? "desc" : "asc");
}

/** Follows a table's name. SQLite has no statistics here, and would choose among like indexes by guesswork. */
export function indexedBy(index: string): Sql {
  return byDialect({ sqlite: raw(`indexed by ${index}`), postgres: raw("") });
}

/** Follows a table's name, for rows that are to be found by a list of their keys. */
export const BY_KEY: Sql = byDialect({ sqlite: raw("not indexed"), postgres: raw("") });

/** An item of a column that holds a JSON array of integers. */
export function integerAt(column: string, index: number): Sql {
  return byDialect({ sqlite: raw(`${column} ->> ${index}`), postgres: raw(`(${column}::json ->> ${index})::bigint`) });
}

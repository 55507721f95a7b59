import type { Condition, Found, Search, Where } from "../../model/search.ts";
import type { Reader } from "../database.ts";
import { byDialect, oneOf, paged, raw, type Sql, sql, where } from "../sql.ts";
import type { Table } from "../table.ts";

/** The expression that stands for each field. */
export type Columns<Field extends string> = Record<Field, string>;

const COMPARISONS = [
  ["gte", ">="],
  ["gt", ">"],
  ["lte", "<="],
  ["lt", "<"],
] as const;

function tests(column: string, condition: Condition): Sql[] {
  const all: Sql[] = [];
  if (condition.oneOf) all.push(oneOf(column, condition.oneOf));
  if (condition.noneOf) all.push(sql`not (${oneOf(column, condition.noneOf)})`);
  if (condition.like !== undefined) {
    const pattern = `%${condition.like}%`;
    all.push(
      sql`${raw(column)} ${byDialect({ sqlite: sql`like ${pattern}`, postgres: sql`ilike ${pattern} escape ''` })}`,
    );
  }
  for (const field of Object.entries(condition.holds ?? {}).filter(([, value]) => value !== undefined)) {
    // As text, since PostgreSQL's JSON functions refuse some valid JSON. Inside a string, the quotes would be escaped.
    const pair = `,${field.map((part) => JSON.stringify(part)).join(":")},`;
    const fields = raw(`',' || rtrim(ltrim(${column}, '{'), '}') || ','`);
    all.push(sql`replace(${fields}, ${pair}, '') <> ${fields}`);
  }
  for (const [bound, operator] of COMPARISONS) {
    const value = condition[bound];
    if (value !== undefined) all.push(sql`${raw(column)} ${raw(operator)} ${value}`);
  }
  return all;
}

/** Those of the fields that `columns` knows. */
export function conditionsOf<Field extends string>(filter: Where<Field>, columns: Partial<Columns<Field>>): Sql[] {
  return (Object.keys(filter) as Field[]).flatMap((field) => {
    const [column, condition] = [columns[field], filter[field]];
    return column && condition ? tests(column, condition) : [];
  });
}

/** Where a value may be missing. Saying where nulls go keeps SQLite from taking an order from an index. */
const NULLABLE = /(start|end)_date|^(dag|run|task)_id$/;

/** Ties go the way of the last field, so that one index can give the whole order. */
export function orderBy<Field extends string>(
  order: Search<Field>["order"],
  columns: Columns<Field>,
  key: Field[],
): Sql {
  const last = order.at(-1)?.descending ?? false;
  const ties = key.filter((part) => !order.some(({ field }) => field === part));
  const terms = [...order, ...ties.map((field) => ({ field, descending: last }))].map(({ field, descending }) => {
    const [way, nulls] = descending ? ["desc", "nulls first"] : ["asc", "nulls last"];
    return `${columns[field]} ${way} ${NULLABLE.test(columns[field]) ? nulls : ""}`;
  });
  return raw(`order by ${terms.join(", ")}`);
}

/** A page that is not full tells the total by itself. Otherwise `counting` is asked, for its `total`. */
export async function withTotal<T>(
  db: Reader,
  records: T[],
  { limit, offset }: Search<string>,
  counting: Sql,
): Promise<Found<T>> {
  if (records.length < limit && (records.length > 0 || offset === 0))
    return { records, total: offset + records.length };
  const [row] = await db.query<{ total: number | null }>(counting);
  return { records, total: row?.total ?? 0 };
}

export async function searchTable<T extends object, Field extends string>(
  db: Reader,
  table: Table<T>,
  columns: Columns<Field>,
  key: NoInfer<Field>,
  search: Search<Field>,
  /** Gives the matching rows in an order that is quicker to sort. */
  presorted?: (order: Search<Field>["order"], conditions: Sql[]) => Sql | undefined,
): Promise<Found<T>> {
  const conditions = conditionsOf(search.where, columns);
  const matching = sql`${raw(table.name)} ${where(...conditions)}`;
  const order = orderBy(search.order, columns, [key]);
  // Only keys are sorted: whole rows took five times as long.
  const page = sql`select ${raw(columns[key])} from ${presorted?.(search.order, conditions) ?? matching} ${order} ${paged(search)}`;
  const records = await table.read(db, sql`where ${raw(columns[key])} in (${page}) ${order}`);
  return withTotal(db, records, search, sql`select count(*) as total from ${matching}`);
}

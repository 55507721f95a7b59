import type { Condition, Found, Search, Where } from "../../model/search.ts";
import type { Reader } from "../database.ts";
import { byDialect, direction, oneOf, paged, raw, type Sql, sql, where } from "../sql.ts";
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

/** Ties go the way of the last field, so that one index can give the whole order. */
export function orderedPage<Field extends string>(search: Search<Field>, columns: Columns<Field>, key: Field[]): Sql {
  const descending = search.order.at(-1)?.descending ?? false;
  const ties = key.filter((part) => !search.order.some(({ field }) => field === part));
  const terms = [...search.order, ...ties.map((field) => ({ field, descending }))].map((term) => {
    const column = columns[term.field];
    // Said only where a value can be missing, since it keeps SQLite from taking the order from an index.
    const nulls = /(start|end)_date|^(dag|run|task)_id$/.test(column)
      ? term.descending
        ? "nulls first"
        : "nulls last"
      : "";
    return sql`${raw(column)} ${direction(term.descending)} ${raw(nulls)}`;
  });
  return sql`order by ${terms.reduce((list, term) => sql`${list}, ${term}`)} ${paged(search)}`;
}

/** A page that is not full tells the total by itself. */
export async function withTotal<T>(
  db: Reader,
  records: T[],
  { limit, offset }: Search<string>,
  from: Sql,
): Promise<Found<T>> {
  if (records.length < limit && (records.length > 0 || offset === 0))
    return { records, total: offset + records.length };
  const [row] = await db.query<{ total: number }>(sql`select count(*) as total from ${from}`);
  return { records, total: row?.total ?? 0 };
}

export async function searchTable<T extends object, Field extends string>(
  db: Reader,
  table: Table<T>,
  columns: Columns<Field>,
  key: NoInfer<Field>,
  search: Search<Field>,
): Promise<Found<T>> {
  const filter = where(...conditionsOf(search.where, columns));
  const records = await table.read(db, sql`${filter} ${orderedPage(search, columns, [key])}`);
  return withTotal(db, records, search, sql`${raw(table.name)} ${filter}`);
}

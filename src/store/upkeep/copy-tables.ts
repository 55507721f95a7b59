import type { Database, Reader } from "../database.ts";
import { paged, raw, type Sql, sql, type Value } from "../sql.ts";
import type { Table } from "../table.ts";

const PAGE_ROWS = 5000;
/** One output may be 16 MiB, so a page is bounded by its size too. */
const PAGE_BYTES = 8 * 1024 * 1024;

type Row = Record<string, Value>;

async function* pagesOf(source: Reader, table: Table<Row>): AsyncGenerator<Row[]> {
  const key = raw(table.key.map(({ column }) => `${table.name}.${column}`).join(", "));
  const lengths = table.fields
    .filter(({ type }) => type.sqlite !== "integer")
    .map(({ column }) => ` + coalesce(octet_length(${column}), 0)`);
  let rest = sql`order by ${key}`;
  for (let ahead = 100; ; ) {
    const sizes = await source.query<{ bytes: number }>(
      sql`select 0${raw(lengths.join(""))} as bytes from ${raw(table.name)} ${rest} ${paged({ limit: ahead })}`,
    );
    let count = 0;
    for (let total = 0; count < sizes.length && total < PAGE_BYTES; count++) total += sizes[count]?.bytes ?? 0;
    const rows = await table.read(source, sql`${rest} ${paged({ limit: count })}`);
    const last = rows.at(-1);
    if (last === undefined) return;
    yield rows;
    const values = table.key
      .map(({ name }): Sql => sql`${last[name] ?? null}`)
      .reduce((list, value) => sql`${list}, ${value}`);
    rest = sql`where (${key}) > (${values}) order by ${key}`;
    ahead = Math.min(PAGE_ROWS, count * 2);
  }
}

/** Copies rows as they are stored, between databases of either kind. Resolves to how many. */
export async function copyTables(source: Reader, target: Database, tables: Table[]): Promise<number> {
  let copied = 0;
  for (const table of tables.map((each) => each.verbatim())) {
    for await (const rows of pagesOf(source, table)) {
      await target.write([table.upsert(rows)]);
      copied += rows.length;
    }
  }
  return copied;
}

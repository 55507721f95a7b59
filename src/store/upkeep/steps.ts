import { setTimeout as delay } from "node:timers/promises";
import type { Database } from "../database.ts";
import { oneOf, raw, type Sql, sql } from "../sql.ts";

const ROWS_PER_STEP = 2000;

/** Lets the engine have its turn, on this thread or at SQLite's write lock. */
export function pause(signal?: AbortSignal): Promise<void> {
  return delay(1, undefined, { signal });
}

/** The rows of a table that match, with a numeric column that orders them. */
export interface Doomed {
  table: string;
  column: string;
  condition: Sql;
}

/** Each step looks at a bounded number of rows, however few match. Resolves to how many it removed. */
export async function removeInSteps(
  db: Database,
  { table, column, condition }: Doomed,
  signal?: AbortSignal,
): Promise<number> {
  const [from, by] = [raw(table), raw(column)];
  let removed = 0;
  for (let after = 0; ; await pause(signal)) {
    const rows = await db.query<{ n: number; doomed: number }>(
      sql`select ${by} as n, case when ${condition} then 1 else 0 end as doomed from ${from}
        where ${by} > ${after} order by ${by} limit ${raw(String(ROWS_PER_STEP))}`,
    );
    const doomed = rows.filter((row) => row.doomed).map(({ n }) => n);
    if (doomed.length > 0) await db.write([sql`delete from ${from} where ${oneOf(column, doomed)}`]);
    removed += doomed.length;
    if (rows.length < ROWS_PER_STEP) return removed;
    after = rows.at(-1)?.n ?? after;
  }
}

import type { Store } from "../model/store.ts";
import type { Database } from "./database.ts";
import { raw, type Sql } from "./sql.ts";

type LastIds = Awaited<ReturnType<Store["lastIds"]>>;

const HIGHEST: Record<keyof LastIds, string> = {
  run: "select max(key) as n from runs",
  callback: "select max(id) as n from callbacks",
  backfill: "select max(id) as n from backfills",
  assetEvent: "select max(id) as n from asset_events",
};

const EVER = Object.entries(HIGHEST).map(([name, highest]) => ({
  name,
  query: `(select coalesce(max(n), 0) from (${highest} union all select value from counters where name = '${name}') as seen)`,
}));

/** Goes before any delete of a row with one of these ids, so that ordinary commits need not count. */
export const KEEP_LAST_IDS: Sql = raw(
  `insert into counters (name, value) values ${EVER.map(({ name, query }) => `('${name}', ${query})`).join(", ")}
   on conflict (name) do update set value = excluded.value where excluded.value > counters.value`,
);

export async function lastIds(db: Database): Promise<LastIds> {
  const [ids] = await db.query<LastIds>(
    raw(`select ${EVER.map(({ name, query }) => `${query} as "${name}"`).join(", ")}`),
  );
  return ids as LastIds;
}

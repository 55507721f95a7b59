import type { RunFilter, RunStore } from "../model/store.ts";
import type { Database } from "./database.ts";
import { troubledKeys } from "./search/run-sources.ts";
import { BY_KEY, direction, indexedBy, integerAt, oneOf, paged, raw, type Sql, sql, where } from "./sql.ts";
import { runs } from "./tables.ts";

/** The index that leaves the fewest rows to look at. The states of work in progress are rare; the others are not. */
function bestIndex(filter: RunFilter): Sql {
  const { keys, runIds, dagId, states, from, to, forced, backfillId, unfinished, troubled } = filter;
  if (keys) return raw("");
  if (troubled) return BY_KEY;
  if (runIds) return indexedBy("runs_by_id");
  if (dagId !== undefined && from !== undefined && from === to) return indexedBy("runs_by_dag");
  if (forced) return indexedBy("runs_forced");
  // A backfill has few unfinished runs, however many it has finished.
  if (typeof backfillId === "number") {
    return indexedBy(unfinished && dagId !== undefined ? "runs_unfinished" : "runs_of_backfill");
  }
  const inLane = dagId !== undefined && backfillId === null && states?.length === 1;
  if (inLane || states?.every((state) => state === "running" || state === "failed")) return indexedBy("runs_by_state");
  if (unfinished || states?.every((state) => state === "queued" || state === "running")) {
    return indexedBy("runs_unfinished");
  }
  return indexedBy(dagId === undefined ? "runs_by_date" : "runs_by_dag");
}

/** Follows `from runs`. Flags are written out, since a partial index is not used for a bound value. */
function matchingRuns(filter: RunFilter, also?: Sql): Sql {
  const { dagId, keys, runIds, states, types, from, to, side, forced, backfillId, unfinished } = filter;
  const { endedBefore, notEndedBefore, troubled } = filter;
  const ofDag = dagId === undefined ? [] : [sql`dag_id = ${dagId}`];
  if ([keys, runIds, states, types].some((list) => list?.length === 0)) return raw("where 1 = 0");
  const active = states?.every((state) => state === "queued" || state === "running");
  return sql`${bestIndex(filter)} ${where(
    ...ofDag,
    keys && oneOf("key", keys),
    runIds && oneOf("run_id", runIds),
    states && oneOf("state", states),
    types && oneOf("type", types),
    from !== undefined && sql`logical_date >= ${from}`,
    to !== undefined && sql`logical_date <= ${to}`,
    side !== undefined && raw(`side = ${Number(side)}`),
    forced !== undefined && raw(`forced = ${Number(forced)}`),
    backfillId === null && raw("backfill_id = 0"),
    typeof backfillId === "number" && sql`backfill_id > 0 and backfill_id = ${backfillId}`,
    (unfinished || active) && raw("end_date is null"),
    unfinished === false && raw("end_date is not null"),
    endedBefore !== undefined && sql`end_date < ${endedBefore}`,
    notEndedBefore !== undefined && sql`(end_date is null or end_date >= ${notEndedBefore})`,
    troubled && sql`key in (${troubledKeys(ofDag)})`,
    also,
  )}`;
}

export function runStore(db: Database): RunStore {
  return {
    list(filter, page) {
      const order = direction(page?.newestFirst);
      const ordered = sql`order by logical_date ${order}, key ${order}`;
      const matching = sql`${matchingRuns(filter)} ${ordered} ${paged(page)}`;
      // Failed runs may be many, and their index has another order. Sorting only their keys reads no row but the page's.
      const sortsMany = page?.limit !== undefined && filter.states?.includes("failed");
      return runs.read(db, sortsMany ? sql`where key in (select key from runs ${matching}) ${ordered}` : matching);
    },
    async count(filter, most) {
      const all = sql`runs ${matchingRuns(filter)}`;
      const counted = most === undefined ? all : sql`(select 1 from ${all} ${paged({ limit: most })}) as first_runs`;
      const [row] = await db.query<{ n: number }>(sql`select count(*) as n from ${counted}`);
      return row?.n ?? 0;
    },
    origins: (filter) =>
      db.query(sql`select nullif(backfill_id, 0) as "backfillId", min(${integerAt("asset_events", 0)}) as "assetCursor"
        from runs ${matchingRuns(filter, raw("(backfill_id > 0 or asset_events is not null)"))}
        group by backfill_id order by backfill_id`),
    queuedLanes: () =>
      db.query(sql`select dag_id as "dagId", nullif(backfill_id, 0) as "backfillId" from runs
        where state = 'queued' group by dag_id, backfill_id order by dag_id, backfill_id`),
  };
}

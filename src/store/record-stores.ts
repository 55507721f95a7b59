import { DEFAULT_POOL } from "../model/defaults.ts";
import type { PoolRecord } from "../model/records.ts";
import type { AssetStore, AuditStore, BackfillStore, CallbackStore } from "../model/store.ts";
import type { Database } from "./database.ts";
import { direction, indexedBy, oneOf, paged, raw, sql, where } from "./sql.ts";
import { assetEvents, audit, backfills, callbacks } from "./tables.ts";

export function callbackStore(db: Database): CallbackStore {
  return {
    pending: (limit) => callbacks.read(db, sql`where state = 'pending' order by due_at, id ${paged({ limit })}`),
    list: ({ runKey, states }, page) =>
      callbacks.read(
        db,
        sql`${runKey === undefined ? raw("") : indexedBy("callbacks_by_run")}
          ${where(runKey !== undefined && sql`run_key = ${runKey}`, states && oneOf("state", states))}
          order by id desc ${paged(page)}`,
      ),
  };
}

export function backfillStore(db: Database): BackfillStore {
  return {
    list: ({ id, dagId, states }) =>
      backfills.read(
        db,
        sql`${where(
          id !== undefined && sql`id = ${id}`,
          dagId !== undefined && sql`dag_id = ${dagId}`,
          states && oneOf("state", states),
        )} order by id`,
      ),
  };
}

export function assetStore(db: Database): AssetStore {
  return {
    events: ({ assets, after, upTo }, page) =>
      assetEvents.read(
        db,
        sql`${where(
          assets && oneOf("asset", assets),
          after !== undefined && sql`id > ${after}`,
          upTo !== undefined && sql`id <= ${upTo}`,
        )} order by id ${direction(page?.newestFirst)} ${paged(page)}`,
      ),
    // Hops from one asset to the next in the index, where `group by` would read every event.
    latest: () =>
      db.query(sql`with recursive names (name) as (
          select min(asset) from asset_events
          union all
          select (select min(asset) from asset_events where asset > name) from names where name is not null
        )
        select name as asset, (select max(id) from asset_events where asset = name) as id
        from names where name is not null order by name`),
  };
}

export function auditStore(db: Database): AuditStore {
  return {
    add: (record) => db.write([audit.upsert([record])]),
    list: ({ dagId, runId }, page) =>
      audit.read(
        db,
        sql`${where(dagId !== undefined && sql`dag_id = ${dagId}`, runId !== undefined && sql`run_id = ${runId}`)}
          order by id desc ${paged(page)}`,
      ),
  };
}

/** Until someone sets its size, the default pool leaves the limit to the scheduler's parallelism. */
export async function listPools(db: Database): Promise<PoolRecord[]> {
  return db.query(sql`select name, slots, description from pools
    union all
    select ${DEFAULT_POOL}, -1, 'Default pool' where not exists (select 1 from pools where name = ${DEFAULT_POOL})
    order by name`);
}

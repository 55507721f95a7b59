import type { InstanceKey } from "../model/runs.ts";
import type { ChangeSet } from "../model/store.ts";
import type { Write } from "./database.ts";
import { KEEP_LAST_IDS } from "./last-ids.ts";
import { byDialect, indexedBy, oneOf, raw, type Sql, sql } from "./sql.ts";
import * as tables from "./tables.ts";

const HELD_BY_RUN = Object.values(tables).filter(
  (table) => table !== tables.logChunks && table.fields.some((field) => field.name === "runKey"),
);

/** Removes the runs that match, and their rows in every table with a `runKey` but the logs. */
function removeRuns(condition: Sql): Sql[] {
  return [
    KEEP_LAST_IDS,
    ...HELD_BY_RUN.map(
      ({ name }) => sql`delete from ${raw(name)} where run_key in (select key from runs where ${condition})`,
    ),
    sql`delete from runs where ${condition}`,
  ];
}

function removeDags(dagIds: string[]): Sql[] {
  const ofDags = oneOf("dag_id", dagIds);
  return [
    ...removeRuns(ofDags),
    sql`delete from backfills where ${ofDags}`,
    sql`delete from versions where ${ofDags}`,
    sql`delete from files where path in (select file from dags where ${ofDags})`,
    sql`delete from dags where ${ofDags}`,
  ];
}

/** One statement, since a clear may name 100,000 instances. */
function removeByInstance(table: string, keys: InstanceKey[]): Sql {
  const list = JSON.stringify(keys.map(({ runKey, taskId, mapIndex }) => [runKey, taskId, mapIndex]));
  const items = byDialect({
    sqlite: sql`json_each(${list})`,
    postgres: sql`jsonb_array_elements(${list})`,
  });
  return sql`delete from ${raw(table)} where (run_key, task_id, map_index) in
    (select cast(value ->> 0 as bigint), cast(value ->> 1 as text), cast(value ->> 2 as bigint) from ${items})`;
}

function jsonOrNull(value: object | null): string | null {
  return value && JSON.stringify(value);
}

export function writesOf(changes: ChangeSet): Write[] {
  const writes: Write[] = [];
  if (changes.removedRuns.length > 0) writes.push(...removeRuns(oneOf("key", changes.removedRuns)));
  if (changes.removedDags.length > 0) writes.push(...removeDags(changes.removedDags));
  if (changes.removedInstances.length > 0) writes.push(removeByInstance("instances", changes.removedInstances));
  if (changes.removedOutputs.length > 0) writes.push(removeByInstance("outputs", changes.removedOutputs));
  if (changes.removedOnce.length > 0) writes.push(removeByInstance("once_results", changes.removedOnce));
  if (changes.removedPools.length > 0) writes.push(sql`delete from pools where ${oneOf("name", changes.removedPools)}`);

  writes.push(
    tables.runs.upsert(changes.runs),
    tables.instances.upsert(changes.instances),
    tables.tries.upsert(changes.tries),
    tables.outputs.upsert(changes.outputs),
    tables.callbacks.upsert(changes.callbacks),
    tables.backfills.upsert(changes.backfills),
    tables.pools.upsert(changes.pools),
    tables.assetEvents.upsert(changes.assetEvents),
    tables.audit.upsert(changes.audit),
    // This also drops the envelope, which may be large and is of no more use.
    tables.commands.upsert(changes.replies),
  );

  // After the upserts, since a run may get its deadline and meet it in one turn. The target is matched as text
  // because PostgreSQL's JSON functions refuse some valid JSON; inside a string, the quotes would be escaped.
  if (changes.metDeadlines.length > 0) {
    writes.push(sql`update callbacks ${indexedBy("callbacks_by_run")} set state = 'dropped'
      where ${oneOf("run_key", changes.metDeadlines)} and state = 'pending' and attempts = 0
        and target like '%"event":"deadline"%'`);
  }
  for (const { dagId, paused, lastScheduled, nextTick, assetCursor } of changes.dags) {
    writes.push(sql`update dags set paused = ${Number(paused)}, last_scheduled = ${jsonOrNull(lastScheduled)},
      next_tick = ${jsonOrNull(nextTick)}, asset_cursor = ${assetCursor} where dag_id = ${dagId}`);
  }
  return writes;
}

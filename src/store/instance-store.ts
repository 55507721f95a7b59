import type { InstanceKey, RunRecord } from "../model/runs.ts";
import { FINAL_STATES } from "../model/states.ts";
import type { InstanceFilter, InstanceStore } from "../model/store.ts";
import type { Database } from "./database.ts";
import { indexedBy, oneOf, paged, raw, type Sql, sql, where } from "./sql.ts";
import { instances, outputs, runs, tries } from "./tables.ts";

const NOT_FINAL = raw(`state not in (${FINAL_STATES.map((state) => `'${state}'`).join(", ")})`);

export function ofInstance({ runKey, taskId, mapIndex }: InstanceKey): Sql {
  return sql`run_key = ${runKey} and task_id = ${taskId} and map_index = ${mapIndex}`;
}

function among({ runKeys, taskIds, mapIndex, states }: InstanceFilter): Sql {
  return where(
    oneOf("run_key", runKeys),
    taskIds && oneOf("task_id", taskIds),
    mapIndex !== undefined && sql`map_index = ${mapIndex}`,
    states && oneOf("state", states),
  );
}

function matching(filter: InstanceFilter): Sql {
  return sql`${among(filter)} order by run_key, task_id, map_index`;
}

/** Whether the run has such an instance. As a value, not an `exists`, which PostgreSQL may answer by a full scan. */
function anyInstance(taskId: string, ...conditions: (Sql | false)[]): Sql {
  return sql`(select 1 from instances ${where(sql`run_key = runs.key and task_id = ${taskId}`, ...conditions)} limit 1)`;
}

export function instanceStore(db: Database): InstanceStore {
  const latestRun = (index: string, dagId: string, before: number, condition: Sql): Promise<RunRecord | undefined> =>
    runs.first(
      db,
      sql`${indexedBy(index)} where dag_id = ${dagId} and side = 0 and logical_date < ${before} and ${condition}
        order by logical_date desc`,
    );

  return {
    list: (filter, page) => instances.read(db, sql`${matching(filter)} ${paged(page)}`),
    counts: (runKey) =>
      db.query(
        sql`select task_id as "taskId", state, cast(count(*) as integer) as count from instances
          where run_key = ${runKey} group by task_id, state`,
      ),
    earlierTries: (key) => tries.read(db, sql`where ${ofInstance(key)} order by try_number`),
    outputs: (filter) => outputs.read(db, matching(filter)),
    async outputBytes(filter) {
      const total = sql`select sum(octet_length(value)) as bytes from outputs ${among(filter)}`;
      return (await db.query<{ bytes: number | null }>(total))[0]?.bytes ?? 0;
    },
    async previous({ dagId, taskId, mapIndex, before, state }) {
      const wanted = [mapIndex >= 0 && sql`map_index = ${mapIndex}`, state !== undefined && sql`state = ${state}`];
      const run = await latestRun("runs_own", dagId, before, sql`${anyInstance(taskId, ...wanted)} is not null`);
      if (!run) return undefined;
      const inRun = sql`run_key = ${run.key} and task_id = ${taskId}`;
      const instance = await instances.first(db, sql`${where(inRun, ...wanted)} order by map_index`);
      return instance && { run, instance };
    },
    lastSuccess: (dagId, taskId, before) =>
      latestRun(
        "runs_own",
        dagId,
        before,
        sql`${anyInstance(taskId, raw("state = 'success'"))} is not null
          and ${anyInstance(taskId, raw("state not in ('success', 'removed')"))} is null`,
      ),
    firstWith: (dagId, taskId, before) =>
      runs.first(
        db,
        sql`${indexedBy("runs_own")} where dag_id = ${dagId} and side = 0 and logical_date < ${before}
          and ${anyInstance(taskId, raw("state <> 'removed'"))} is not null order by logical_date`,
      ),
    lastUnfinished: (dagId, taskId, before) =>
      latestRun(
        "runs_unfinished",
        dagId,
        before,
        sql`end_date is null and ${anyInstance(taskId, NOT_FINAL)} is not null`,
      ),
  };
}

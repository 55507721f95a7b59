import type { SearchStore, TaskSummary } from "../../model/search.ts";
import type { RecentRun } from "../../model/views.ts";
import type { Reader } from "../database.ts";
import { byDialect, integerAt, oneOf, paged, type Sql, sql, where } from "../sql.ts";
import { assetEvents, audit, runs, tries } from "../tables.ts";
import { cellReader } from "./cells.ts";
import { conditionsOf, searchTable } from "./clauses.ts";
import { ASSET_EVENT_COLUMNS, AUDIT_COLUMNS, RUN_COLUMNS } from "./columns.ts";
import { searchInstances } from "./instances.ts";
import { latestFirst } from "./run-sources.ts";

type RecentRow = Omit<RecentRun, "totals"> & { dagId: string; key: number; totals: string | null };

export function searchStore(db: Reader): SearchStore {
  return {
    runs: (search) => searchTable(db, runs, RUN_COLUMNS, "key", search, latestFirst),
    instances: (search, withOutput = false) => searchInstances(db, search, withOutput),
    audit: (search) => searchTable(db, audit, AUDIT_COLUMNS, "id", search),
    assetEvents: (search) => searchTable(db, assetEvents, ASSET_EVENT_COLUMNS, "id", search),
    async runsCausedBy(eventIds) {
      if (eventIds.length === 0) return [];
      const end = (index: number): Sql => integerAt("asset_events", index);
      return runs.read(
        db,
        sql`where asset_events is not null and ${end(0)} < ${Math.max(...eventIds)} and ${end(1)} >= ${Math.min(...eventIds)}`,
      );
    },
    runCounts: (filter) =>
      db.query(sql`select dag_id as "dagId", state, count(*) as count from runs
        ${where(...conditionsOf(filter, RUN_COLUMNS))} group by state, dag_id`),
    async recentRuns(perDag) {
      const latest = sql`select key from runs where runs.dag_id = dags.dag_id
        order by logical_date desc, key desc ${paged({ limit: perDag })}`;
      const rows = await db.query<RecentRow>(sql`select recent.key, recent.dag_id as "dagId", run_id as "runId", state,
          logical_date as "logicalDate", start_date as "startDate", end_date as "endDate", totals
        from dags ${byDialect({
          sqlite: sql`cross join runs as recent on recent.key in (${latest})`,
          postgres: sql`join runs as recent on recent.key = any(array(${latest}))`,
        })} order by logical_date, recent.key`);
      const byDag = new Map<string, (RecentRun & { key: number })[]>();
      for (const { dagId, totals, ...run } of rows) {
        if (!byDag.has(dagId)) byDag.set(dagId, []);
        byDag.get(dagId)?.push({ ...run, totals: totals === null ? null : JSON.parse(totals) });
      }
      return byDag;
    },
    cells: cellReader(db),
    // Matched as text: inside a string, the quotes would be escaped.
    warnedTasks: (runKeys) =>
      db.query(sql`select distinct run_key as "runKey", task_id as "taskId" from instances
        where ${oneOf("run_key", runKeys)} and report like '%"warning":"%'`),
    firstInstances: (runKeys, taskIds, limit) =>
      db.query(sql`select run_key as "runKey", task_id as "taskId", map_index as "mapIndex", state from instances
        where ${oneOf("run_key", runKeys)} and ${oneOf("task_id", taskIds)} and map_index >= 0 and map_index < ${limit}
        order by map_index`),
    taskSummaries: (runKeys, taskId) =>
      db.query<TaskSummary>(sql`select run_key as "runKey", state, count(*) as count, max(try_number) as "tryNumber",
          min(queued_at) as "queuedAt", min(start_date) as "startDate", max(end_date) as "endDate"
        from instances where ${oneOf("run_key", runKeys)} and task_id = ${taskId} and map_index >= 0 group by run_key, state`),
    earlierTries: (runKey, taskIds) =>
      tries.read(
        db,
        sql`where run_key = ${runKey} and ${oneOf("task_id", taskIds)} order by task_id, map_index, try_number`,
      ),
    versions: (dagIds) =>
      db.query(sql`select id, dag_id as "dagId", number, created_at as "createdAt" from versions
        ${where(dagIds && oneOf("dag_id", dagIds))} order by dag_id, number`),
  };
}

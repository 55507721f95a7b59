import type { RunCells } from "../../model/search.ts";
import { TASK_STATES, type TaskState } from "../../model/states.ts";
import type { Reader } from "../database.ts";
import { byDialect, oneOf, raw, type Sql, sql } from "../sql.ts";

/** The commonest state is tried first. */
const CODE = `case state ${["success" as const, ...TASK_STATES]
  .map((state) => `when '${state}' then '${TASK_STATES.indexOf(state).toString(36)}'`)
  .join(" ")} end`;

/** SQLite feeds both lists the same rows in the same order, and would sort again if it were asked for one. */
function joined(expression: string, separator: string): Sql {
  return byDialect({
    sqlite: raw(`group_concat(${expression}, '${separator}')`),
    postgres: raw(`string_agg(${expression}, '${separator}' order by task_id)`),
  });
}

/** One row for each run: making an object of each of a grid's cells takes several times as long as finding them. */
export async function cellsOf(db: Reader, runKeys: number[]): Promise<Map<number, RunCells>> {
  const packed = await db.query<{ runKey: number; ids: string | null; codes: string | null; top: number }>(
    sql`select run_key as "runKey", max(map_index) as top,
        ${joined("task_id", " ")} filter (where map_index < 0) as ids,
        ${joined(CODE, "")} filter (where map_index < 0) as codes
      from instances where ${oneOf("run_key", runKeys)} group by run_key`,
  );
  const lists = new Map<string | null, string[]>();
  const cells = new Map<number, RunCells>();
  for (const { runKey, ids, codes } of packed) {
    const taskIds = lists.get(ids) ?? ids?.split(" ") ?? [];
    lists.set(ids, taskIds);
    cells.set(runKey, { taskIds, codes: codes ?? "", mapped: new Map() });
  }
  const expanded = packed.filter(({ top }) => top >= 0).map(({ runKey }) => runKey);
  if (expanded.length === 0) return cells;
  const counts = await db.query<{ runKey: number; taskId: string; state: TaskState; count: number }>(
    sql`select run_key as "runKey", task_id as "taskId", state, count(*) as count from instances
      where ${oneOf("run_key", expanded)} and map_index >= 0 group by run_key, task_id, state`,
  );
  for (const { runKey, taskId, state, count } of counts) {
    const mapped = cells.get(runKey)?.mapped;
    mapped?.set(taskId, { ...mapped.get(taskId), [state]: count });
  }
  return cells;
}

import type { RunCells, SearchStore } from "../../model/search.ts";
import { stateCode, TASK_STATES, type TaskState } from "../../model/states.ts";
import type { Reader } from "../database.ts";
import { byDialect, oneOf, raw, type Sql, sql } from "../sql.ts";

/** With its entry, a run costs about as much as 200 cells, which are a byte each. */
const RUN_COST = 200;
const MOST_KEPT_BYTES = 4_000_000;

/** The commonest state is tried first. */
const CODE = `case state ${["success" as const, ...TASK_STATES]
  .map((state) => `when '${state}' then '${stateCode(state)}'`)
  .join(" ")} end`;

/** SQLite feeds both lists the same rows in the same order, and would sort again if it were asked for one. */
function joined(expression: string, separator: string): Sql {
  return byDialect({
    sqlite: raw(`group_concat(${expression}, '${separator}')`),
    postgres: raw(`string_agg(${expression}, '${separator}' order by task_id)`),
  });
}

/** One row for each run: making an object of each of a grid's cells takes several times as long as finding them. */
async function readCells(
  db: Reader,
  runKeys: number[],
  lists: Map<string | null, string[]>,
): Promise<Map<number, RunCells>> {
  const packed = await db.query<{ runKey: number; ids: string | null; codes: string | null; top: number }>(
    sql`select run_key as "runKey", max(map_index) as top,
        ${joined("task_id", " ")} filter (where map_index < 0) as ids,
        ${joined(CODE, "")} filter (where map_index < 0) as codes
      from instances where ${oneOf("run_key", runKeys)} group by run_key`,
  );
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

/** Keeps the cells of finished runs. Only a clear or a mark changes one, and both are counted. */
export function cellReader(db: Reader): SearchStore["cells"] {
  const kept = new Map<string, RunCells>();
  const lists = new Map<string | null, string[]>();
  let keptBytes = 0;
  return async (runs) => {
    const listBytes = [...lists.keys()].reduce((sum, ids) => sum + 4 * (ids?.length ?? 0), 0);
    if (keptBytes + listBytes > MOST_KEPT_BYTES) {
      kept.clear();
      lists.clear();
      keptBytes = 0;
    }
    const names = new Map(
      runs.map(({ key, endDate, clearNumber, totals }) => [
        key,
        endDate === null ? "" : `${key} ${endDate} ${clearNumber} ${totals?.marks}`,
      ]),
    );
    const cells = new Map<number, RunCells>();
    for (const [key, name] of names) {
      const known = kept.get(name);
      if (known) cells.set(key, known);
    }
    const missing = [...names.keys()].filter((key) => !cells.has(key));
    for (const [key, read] of missing.length === 0 ? [] : await readCells(db, missing, lists)) {
      cells.set(key, read);
      const name = names.get(key);
      if (!name) continue;
      kept.set(name, read);
      keptBytes += read.codes.length + RUN_COST * (1 + read.mapped.size);
    }
    return cells;
  };
}

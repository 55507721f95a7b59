import type { RunRecord } from "../model/runs.ts";
import type { RunCells, RunField, Where } from "../model/search.ts";
import { stateCode, summedUpState, TASK_STATES } from "../model/states.ts";
import type { Grid, GridRun, RunSummary } from "../model/views.ts";
import type { Context } from "./context.ts";
import { findDag } from "./dags.ts";

const ABSENT = ".";
/** Of a mapped task that is unfolded. The cell panel lists them all. */
const MOST_INDEXES = 50;

export function runSummary({ conf, halt, assetEvents, firstTryAt, ...summary }: RunRecord): RunSummary {
  return summary;
}

/** Gives each task a row, and lays runs' cells out by them. */
class Rows {
  readonly #rows: Map<string, number>;
  readonly #layouts = new Map<readonly string[], number[]>();

  constructor(taskIds: string[], runs: Iterable<RunCells>) {
    this.#rows = new Map(taskIds.map((taskId, row) => [taskId, row]));
    for (const { taskIds, mapped } of runs) {
      if (!this.#layouts.has(taskIds))
        this.#layouts.set(
          taskIds,
          taskIds.map((taskId) => this.#row(taskId)),
        );
      for (const taskId of mapped.keys()) this.#row(taskId);
    }
  }

  get taskIds(): string[] {
    return [...this.#rows.keys()];
  }

  column(cells: RunCells | undefined): string {
    const column = Buffer.alloc(this.#rows.size, ABSENT);
    if (cells === undefined) return column.toString();
    this.#layouts.get(cells.taskIds)?.forEach((row, index) => {
      column[row] = cells.codes.charCodeAt(index);
    });
    for (const [taskId, counts] of cells.mapped) {
      column.write(stateCode(summedUpState(counts)), this.#row(taskId));
    }
    return column.toString();
  }

  #row(taskId: string): number {
    const row = this.#rows.get(taskId) ?? this.#rows.size;
    this.#rows.set(taskId, row);
    return row;
  }
}

/** A window of a DAG's runs, newest first. */
export async function runsFromNewest(
  { store }: Context,
  dagId: string,
  { where = {}, limit, offset = 0 }: { where?: Where<RunField>; limit: number; offset?: number },
): Promise<{ total: number; records: RunRecord[] }> {
  const order = [{ field: "logicalDate" as const, descending: true }];
  return store.search.runs({ where: { ...where, dagId: { oneOf: [dagId] } }, order, limit, offset });
}

/** By run key and task id, a character for each of the first instances. */
async function indexesOf(
  { store }: Context,
  runKeys: number[],
  taskIds: string[],
): Promise<Map<number, Map<string, string>>> {
  const byRun = new Map<number, Map<string, string>>();
  if (taskIds.length === 0) return byRun;
  for (const { runKey, taskId, mapIndex, state } of await store.search.firstInstances(runKeys, taskIds, MOST_INDEXES)) {
    const tasks = byRun.get(runKey) ?? new Map<string, string>();
    byRun.set(runKey, tasks.set(taskId, (tasks.get(taskId) ?? "").padEnd(mapIndex, ABSENT) + stateCode(state)));
  }
  return byRun;
}

export async function gridOf(
  context: Context,
  dagId: string,
  window: { where: Where<RunField>; limit: number; offset: number },
  unfold: string[] = [],
): Promise<Grid> {
  const { search } = context.store;
  const { spec } = await findDag(context, dagId);
  const { total, records } = await runsFromNewest(context, dagId, window);
  const hasChecks = spec.tasks.some(({ kind }) => kind === "check");
  const mayWarn = records.filter(({ totals, endDate }) => (endDate === null ? hasChecks : totals?.warnings));
  const [cells, warned] = await Promise.all([search.cells(records), search.warnedTasks(mayWarn.map(({ key }) => key))]);
  const indexes = await indexesOf(context, [...cells.keys()], unfold);
  const rows = new Rows(
    spec.tasks.map(({ id }) => id),
    cells.values(),
  );
  const runs = new Map<number, GridRun>();
  for (const run of records) {
    const own = cells.get(run.key);
    runs.set(run.key, {
      ...runSummary(run),
      cells: rows.column(own),
      mapped: Object.fromEntries(own?.mapped ?? []),
      indexes: Object.fromEntries(indexes.get(run.key) ?? []),
      warned: [],
    });
  }
  for (const { runKey, taskId } of warned) runs.get(runKey)?.warned.push(taskId);
  return { total, offset: window.offset, states: TASK_STATES, taskIds: rows.taskIds, runs: [...runs.values()] };
}

/** How many runs come before this one in the grid. */
export async function gridOffset({ store }: Context, { dagId, logicalDate, key }: RunRecord): Promise<number> {
  const count = async (where: Where<RunField>): Promise<number> =>
    (await store.search.runs({ where: { ...where, dagId: { oneOf: [dagId] } }, order: [], limit: 0, offset: 0 })).total;
  const later = await count({ logicalDate: { gt: logicalDate } });
  return later + (await count({ logicalDate: { oneOf: [logicalDate] }, key: { gt: key } }));
}

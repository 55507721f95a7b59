import type { InstanceRecord } from "../../model/runs.ts";
import type { Found, InstanceField, InstanceInRun, Search, Where } from "../../model/search.ts";
import { isFinal, TASK_STATES } from "../../model/states.ts";
import type { Reader } from "../database.ts";
import { byDialect, oneOf, raw, type Sql, sql, where } from "../sql.ts";
import { instances, runs } from "../tables.ts";
import { conditionsOf, orderedPage, withTotal } from "./clauses.ts";
import { INSTANCE_COLUMNS } from "./columns.ts";

const HAS_OUTPUT = raw(`exists (select 1 from outputs where outputs.run_key = instances.run_key
  and outputs.task_id = instances.task_id and outputs.map_index = instances.map_index)`);

/** Instances have no index but their key. A finished run's totals say which states need not be looked for in it. */
function runMayHold(filter: Where<InstanceField>): Sql | undefined {
  const states = TASK_STATES.filter((state) => filter.state?.oneOf?.includes(state));
  if (states.length === 0) return undefined;
  const counted = states.filter(isFinal).map((state) => `runs.totals not like '%"${state}":0%'`);
  return raw(`(${["runs.end_date is null", "runs.totals is null", ...counted].join(" or ")})`);
}

export async function searchInstances(
  db: Reader,
  search: Search<InstanceField>,
  withOutput: boolean,
): Promise<Found<InstanceInRun>> {
  const conditions = conditionsOf(search.where, INSTANCE_COLUMNS);
  if (withOutput) conditions.push(HAS_OUTPUT);
  // SQLite keeps the order of a cross join: runs first, so that only their instances are read.
  const source = (...more: Sql[]): Sql =>
    sql`runs ${byDialect({ sqlite: raw("cross"), postgres: raw("") })} join instances on instances.run_key = runs.key
      ${where(runMayHold(search.where), ...conditions, ...more)}`;
  const page = (order: Search<InstanceField>["order"], ...more: Sql[]): Promise<InstanceRecord[]> =>
    instances.readFrom(
      db,
      sql`${source(...more)} ${orderedPage({ ...search, order }, INSTANCE_COLUMNS, ["runKey", "taskId", "mapIndex"])}`,
    );

  // Airflow's default order. Where unmapped instances fill the page, their key gives it, and nothing is sorted.
  const [first, second] = search.order;
  const byIndex = first?.field === "mapIndex" && !first.descending && second === undefined;
  const unmapped = byIndex ? await page([], raw("instances.map_index = -1")) : [];
  const found = unmapped.length === search.limit ? unmapped : await page(search.order);

  const theirRuns = await runs.read(db, where(oneOf("key", [...new Set(found.map(({ runKey }) => runKey))])));
  const byKey = new Map(theirRuns.map((run) => [run.key, run]));
  const records = found.flatMap((instance) => {
    const run = byKey.get(instance.runKey);
    return run ? [{ run, instance }] : [];
  });
  return withTotal(db, records, search, conditions.length === 0 ? raw("instances") : source());
}

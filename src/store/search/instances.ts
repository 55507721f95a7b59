import type { InstanceRecord } from "../../model/runs.ts";
import type { Found, InstanceField, InstanceInRun, Search } from "../../model/search.ts";
import { isFinal, TASK_STATES, type TaskState } from "../../model/states.ts";
import type { Reader } from "../database.ts";
import { BY_KEY, byDialect, oneOf, paged, raw, type Sql, sql, where } from "../sql.ts";
import { instances, runs } from "../tables.ts";
import { conditionsOf, orderBy, withTotal } from "./clauses.ts";
import { OF_INSTANCE, OF_RUN } from "./columns.ts";
import { latestFirst, runsThatMayHold } from "./run-sources.ts";

const HAS_OUTPUT = raw(`exists (select 1 from outputs where outputs.run_key = instances.run_key
  and outputs.task_id = instances.task_id and outputs.map_index = instances.map_index)`);

/** A finished run's totals say how many instances it has in each state, which saves reading them. */
const COUNTED = "(runs.end_date is not null and runs.totals is not null)";

function totalIn(states: readonly TaskState[]): Sql {
  const sum = (field: (state: string) => string): Sql => raw(["0", ...states.filter(isFinal).map(field)].join(" + "));
  return byDialect({
    sqlite: sum((state) => `(runs.totals ->> '${state}')`),
    postgres: sum((state) => `(runs.totals::json ->> '${state}')::bigint`),
  });
}

/** Instances have no index but their key, so each search starts at the runs, and reads as few as it can. */
export async function searchInstances(
  db: Reader,
  search: Search<InstanceField>,
  withOutput: boolean,
): Promise<Found<InstanceInRun>> {
  const ofInstance = [...conditionsOf<InstanceField>(search.where, OF_INSTANCE), ...(withOutput ? [HAS_OUTPUT] : [])];
  const wanted = search.where.state?.oneOf;
  const states = TASK_STATES.filter((state) => wanted?.includes(state) ?? true);
  const mayHold = wanted && sql`(not ${raw(COUNTED)} or ${totalIn(states)} > 0)`;
  const ofRun = conditionsOf<InstanceField>(search.where, OF_RUN);
  const { dagId, runId, runKey } = search.where;
  const few = !runId?.oneOf && !runKey?.oneOf && runsThatMayHold(states, conditionsOf({ dagId }, OF_RUN));
  if (few) ofRun.push(sql`runs.key in (${few})`);
  // Without statistics, SQLite would rather go through all of a DAG's runs than look these up.
  const ownRuns = few ? sql`runs ${BY_KEY}` : raw("runs");
  // SQLite keeps the order of a cross join.
  const joined = (source: Sql, ...conditions: (Sql | false)[]): Sql =>
    sql`${source} ${byDialect({ sqlite: raw("cross"), postgres: raw("") })} join instances on instances.run_key = runs.key
      ${where(mayHold, ...ofInstance, ...conditions)}`;

  function page(order: Search<InstanceField>["order"], more: Sql | false = false): Promise<InstanceRecord[]> {
    // A list of keys is walked in their order, so the search ends with the page. An index on the DAG has another order.
    const byKey = !few && ofRun.length > 0 && order.every(({ field }) => field === "runKey");
    const inRuns = byKey ? [sql`runs.key in (select key from runs ${where(...ofRun)})`] : ofRun;
    const presorted = !few && latestFirst(order, ofRun);
    const matching = presorted ? joined(presorted, more) : joined(ownRuns, ...inRuns, more);
    const ordered = orderBy(order, { ...OF_RUN, ...OF_INSTANCE }, ["runKey", "taskId", "mapIndex"]);
    return instances.readFrom(db, sql`${matching} ${ordered} ${paged(search)}`);
  }

  function counting(): Sql {
    if (ofRun.length + ofInstance.length === 0) return raw("select count(*) as total from instances");
    if (ofInstance.length > (wanted ? 1 : 0)) return sql`select count(*) as total from ${joined(ownRuns, ...ofRun)}`;
    const read = sql`select count(*) from instances ${where(raw("run_key = runs.key"), ...ofInstance)}`;
    return sql`select cast(sum(case when ${raw(COUNTED)} then ${totalIn(states)} else (${read}) end) as bigint) as total
      from ${ownRuns} ${where(...ofRun)}`;
  }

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
  return withTotal(db, records, search, counting());
}

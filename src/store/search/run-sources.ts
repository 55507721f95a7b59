import type { Search } from "../../model/search.ts";
import { isFailure, isFinal, type TaskState } from "../../model/states.ts";
import { byDialect, indexedBy, raw, type Sql, sql, where } from "../sql.ts";

/** The condition of an index, which a run in which all went well never enters. */
export const MAY_HOLD_FAILURES = `end_date is not null
  and (totals is null or totals not like '%"failed":0%' or totals not like '%"upstream_failed":0%')`;

const TIMES = ["startDate", "endDate", "updatedAt", "runAfter", "intervalStart", "intervalEnd"];

const keysBy = (index: string, condition: string, ofDag: Sql[]): Sql =>
  sql`select key from runs ${indexedBy(index)} ${where(raw(condition), ...ofDag)}`;
const unfinishedKeys = (ofDag: Sql[]): Sql => keysBy("runs_unfinished", "end_date is null", ofDag);

/** Of the runs that are unfinished or hold a failure. */
export function troubledKeys(ofDag: Sql[]): Sql {
  return sql`${unfinishedKeys(ofDag)} union all ${keysBy("runs_with_failures", MAY_HOLD_FAILURES, ofDag)}`;
}

/** The keys of the few runs that can have an instance in one of these states. Undefined where any run can. */
export function runsThatMayHold(states: TaskState[], ofDag: Sql[]): Sql | undefined {
  if (states.some((state) => isFinal(state) && !isFailure(state))) return undefined;
  return states.some(isFailure) ? troubledKeys(ofDag) : unfinishedKeys(ofDag);
}

/**
 * For a search that sorts from the latest of a time that has no index, its runs with the latest first. SQLite keeps the
 * best rows so far: met oldest first, each would push another out, which takes three times as long as passing it over.
 */
export function latestFirst([first]: Search<string>["order"], conditions: Sql[]): Sql | undefined {
  if (!first?.descending || !TIMES.includes(first.field)) return undefined;
  const order = byDialect({ sqlite: raw("order by logical_date desc, key desc limit -1"), postgres: raw("") });
  return sql`(select * from runs ${where(...conditions)} ${order}) as runs`;
}

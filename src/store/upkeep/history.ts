import type { HistoryCounts, HistoryRange } from "../../model/upkeep.ts";
import type { Database } from "../database.ts";
import { KEEP_LAST_IDS } from "../last-ids.ts";
import { oneOf, raw, sql } from "../sql.ts";
import { type Doomed, removeInSteps } from "./steps.ts";

async function forEachKind(
  { before, dagIds, assetEventsUpTo, keptBackfills }: HistoryRange,
  work: (doomed: Doomed) => Promise<number>,
): Promise<HistoryCounts> {
  const ofDags = dagIds ? oneOf("dag_id", dagIds) : raw("1 = 1");
  return {
    auditLines: await work({ table: "audit", column: "id", condition: sql`at < ${before} and ${ofDags}` }),
    assetEvents: await work({
      table: "asset_events",
      column: "id",
      condition: sql`at < ${before} and id <= ${assetEventsUpTo}
        and id < (select max(id) from asset_events as same where same.asset = asset_events.asset)`,
    }),
    backfills: await work({
      table: "backfills",
      column: "id",
      condition: sql`ended_at < ${before} and ${ofDags} and not ${oneOf("id", keptBackfills)}`,
    }),
  };
}

export function countHistory(db: Database, range: HistoryRange): Promise<HistoryCounts> {
  return forEachKind(range, async ({ table, condition }) => {
    const [row] = await db.query<{ n: number }>(sql`select count(*) as n from ${raw(table)} where ${condition}`);
    return row?.n ?? 0;
  });
}

export async function removeHistory(db: Database, range: HistoryRange): Promise<HistoryCounts> {
  await db.write([KEEP_LAST_IDS]);
  return forEachKind(range, (doomed) => removeInSteps(db, doomed));
}

import type { ReprocessBehavior } from "../model/records.ts";
import type { RunRecord } from "../model/runs.ts";

/** What a backfill does about an interval. A run that has not ended is always left to go on. */
export function backfillAction(
  reprocess: ReprocessBehavior,
  existing: RunRecord | undefined,
): "create" | "clear" | "leave" {
  if (existing === undefined) return "create";
  if (existing.endDate === null || reprocess === "none") return "leave";
  return reprocess === "completed" || existing.state === "failed" ? "clear" : "leave";
}

import type { Where } from "../../model/search.ts";
import { type Bounded, between } from "../listing.ts";

/** The times by which runs and task instances alike are filtered. */
export const TIMES = ["run_after", "logical_date", "start_date", "end_date"] as const;

export function timesOf(
  query: Partial<Record<Bounded<(typeof TIMES)[number]>, number | null>>,
): Where<"runAfter" | "logicalDate" | "startDate" | "endDate"> {
  return {
    runAfter: between(query, "run_after"),
    logicalDate: between(query, "logical_date"),
    startDate: between(query, "start_date"),
    endDate: between(query, "end_date"),
  };
}

/** The orders that runs and task instances share. */
export const TIME_ORDERS = {
  logical_date: "logicalDate",
  run_after: "runAfter",
  start_date: "startDate",
  end_date: "endDate",
  updated_at: "updatedAt",
  duration: "durationMs",
  data_interval_start: "intervalStart",
  data_interval_end: "intervalEnd",
} as const;

import type { AssetEventField, AuditField, InstanceField, RunField } from "../../model/search.ts";
import type { Columns } from "./clauses.ts";

function timing(table: string): Columns<"startDate" | "endDate" | "updatedAt" | "durationMs"> {
  return {
    startDate: `${table}.start_date`,
    endDate: `${table}.end_date`,
    updatedAt: `coalesce(${table}.end_date, ${table}.start_date, ${table}.queued_at)`,
    durationMs: `(${table}.end_date - ${table}.start_date)`,
  };
}

const RUN_PLACE = {
  dagId: "runs.dag_id",
  runId: "runs.run_id",
  logicalDate: "runs.logical_date",
  intervalStart: "runs.interval_start",
  intervalEnd: "runs.interval_end",
  runAfter: "runs.run_after",
  version: "runs.version",
};

export const RUN_COLUMNS: Columns<RunField> = {
  ...RUN_PLACE,
  ...timing("runs"),
  key: "runs.key",
  type: "runs.type",
  state: "runs.state",
  triggeredBy: "runs.triggered_by",
};

/** The fields of an instance that are its run's. */
export const OF_RUN = { ...RUN_PLACE, runKey: "runs.key" };

export const OF_INSTANCE: Columns<Exclude<InstanceField, keyof typeof OF_RUN>> = {
  ...timing("instances"),
  taskId: "instances.task_id",
  mapIndex: "instances.map_index",
  tryNumber: "instances.try_number",
  state: "instances.state",
  versionedTask: "(runs.version || ' ' || instances.task_id)",
};

export const AUDIT_COLUMNS: Columns<AuditField> = {
  id: "id",
  at: "at",
  actor: "actor",
  event: "event",
  dagId: "dag_id",
  runId: "run_id",
  taskId: "task_id",
};

export const ASSET_EVENT_COLUMNS: Columns<AssetEventField> = { id: "id", at: "at", asset: "asset", source: "source" };

import { z } from "zod";
import { RUN_STATES, TASK_STATES } from "../../model/states.ts";
import { versionReply } from "./dags.ts";
import { collection, jsonObject, maybeText, maybeTime, text, time } from "./fields.ts";

export const runType = z.enum(["scheduled", "manual", "backfill", "asset_triggered"]);
export const runState = z.enum(RUN_STATES);
export const taskState = z.enum(TASK_STATES);

export const runReply = z.object({
  dag_run_id: text,
  dag_id: text,
  logical_date: time,
  queued_at: time,
  start_date: maybeTime,
  end_date: maybeTime,
  duration: z.number().nullable(),
  data_interval_start: time,
  data_interval_end: time,
  run_after: time,
  last_scheduling_decision: z.null(),
  run_type: runType,
  state: runState,
  triggered_by: z.enum(["timetable", "asset", "backfill"]).nullable(),
  triggering_user_name: maybeText,
  conf: jsonObject,
  note: maybeText.describe("The reason for its state"),
  dag_versions: z.array(versionReply),
  bundle_version: z.null(),
  dag_display_name: text,
});

export const tryReply = z.object({
  task_id: text,
  dag_id: text,
  dag_run_id: text,
  map_index: z.int(),
  start_date: maybeTime,
  end_date: maybeTime,
  duration: z.number().nullable(),
  state: taskState.exclude(["none"]).nullable(),
  try_number: z.int(),
  max_tries: z.int(),
  task_display_name: text,
  dag_display_name: text,
  hostname: maybeText,
  unixname: z.null(),
  pool: text,
  pool_slots: z.int(),
  queue: text,
  priority_weight: z.int(),
  operator: text,
  operator_name: text,
  queued_when: maybeTime,
  scheduled_when: z.null(),
  pid: z.null(),
  executor: maybeText,
  executor_config: text,
  dag_version: versionReply.nullable(),
});

export const instanceReply = tryReply.extend({
  id: text,
  logical_date: time,
  run_after: time,
  note: maybeText.describe("The reason for its state"),
  rendered_map_index: maybeText,
  rendered_fields: z.record(text, text),
  trigger: z.null(),
  triggerer_job: z.null(),
});

export const instancesReply = collection("task_instances", instanceReply);

export const xcomReply = z.object({
  key: text,
  timestamp: time,
  logical_date: time,
  map_index: z.int(),
  task_id: text,
  dag_id: text,
  run_id: text,
  dag_display_name: text,
  task_display_name: text,
  run_after: time,
});

import { z } from "zod";
import { REPROCESS_BEHAVIORS } from "../../model/records.ts";
import { jsonObject, maybeInt, maybeText, maybeTime, text, time } from "./fields.ts";

export const poolReply = z.object({
  name: text,
  slots: z.int().describe("-1 for no limit"),
  description: maybeText,
  include_deferred: z.boolean(),
  occupied_slots: z.int(),
  running_slots: z.int(),
  queued_slots: z.int(),
  scheduled_slots: z.int(),
  open_slots: z.int().describe("-1 for no limit"),
  deferred_slots: z.int(),
});

export const variableReply = z.object({
  key: text,
  value: text.describe("`***` where it is secret"),
  description: maybeText,
  is_encrypted: z.boolean(),
});

export const connectionReply = z.object({
  connection_id: text,
  conn_type: text,
  description: maybeText,
  host: maybeText,
  login: maybeText,
  schema: maybeText,
  port: maybeInt,
  password: maybeText.describe("`***` when there is one"),
  extra: maybeText.describe("A JSON object as text, with `***` for its secrets"),
});

const reference = { dag_id: text, created_at: time, updated_at: time };

export const assetReply = z.object({
  id: z.int(),
  name: text,
  uri: text,
  group: text,
  extra: jsonObject,
  created_at: time,
  updated_at: time,
  scheduled_dags: z.array(z.object(reference)),
  producing_tasks: z.array(z.object({ ...reference, task_id: text })),
  consuming_tasks: z.array(z.never()),
  aliases: z.array(z.never()),
  last_asset_event: z.object({ id: z.int(), timestamp: time }).nullable(),
});

export const assetEventReply = z.object({
  id: z.int(),
  asset_id: z.int(),
  uri: text,
  name: text,
  group: text,
  extra: jsonObject,
  source_task_id: maybeText,
  source_dag_id: maybeText,
  source_run_id: maybeText,
  source_map_index: z.int(),
  created_dagruns: z.array(
    z.object({
      run_id: text,
      dag_id: text,
      logical_date: time,
      start_date: time,
      end_date: maybeTime,
      state: text,
      data_interval_start: time,
      data_interval_end: time,
    }),
  ),
  timestamp: time,
});

export const eventLogReply = z.object({
  event_log_id: z.int(),
  when: time,
  dag_id: maybeText,
  task_id: maybeText,
  run_id: maybeText,
  map_index: z.null(),
  try_number: z.null(),
  event: text,
  logical_date: z.null(),
  owner: text.describe("Who did it"),
  extra: maybeText.describe("The details, as JSON text"),
  dag_display_name: maybeText,
  task_display_name: maybeText,
});

export const backfillReply = z.object({
  id: z.int(),
  dag_id: text,
  from_date: time,
  to_date: time,
  dag_run_conf: jsonObject,
  is_paused: z.boolean(),
  reprocess_behavior: z.enum(REPROCESS_BEHAVIORS),
  max_active_runs: z.int(),
  created_at: time,
  completed_at: maybeTime,
  updated_at: time,
  dag_display_name: text,
});

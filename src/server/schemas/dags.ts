import { z } from "zod";
import { jsonObject, maybeInt, maybeText, maybeTime, text, time } from "./fields.ts";

export const versionReply = z.object({
  id: text,
  version_number: z.int(),
  dag_id: text,
  bundle_name: text,
  bundle_version: z.null(),
  created_at: time,
  dag_display_name: text,
  bundle_url: z.null(),
});

export type VersionReply = z.output<typeof versionReply>;

export const dagReply = z.object({
  dag_id: text,
  dag_display_name: text,
  is_paused: z.boolean(),
  is_stale: z.boolean(),
  last_parsed_time: time,
  last_parse_duration: z.null(),
  last_expired: z.null(),
  bundle_name: text,
  bundle_version: z.null(),
  relative_fileloc: text,
  fileloc: text,
  description: maybeText,
  timetable_summary: maybeText,
  timetable_description: text,
  tags: z.array(z.object({ name: text, dag_id: text, dag_display_name: text })),
  max_active_tasks: z.int().describe("-1 for no limit"),
  max_active_runs: z.int(),
  max_consecutive_failed_dag_runs: z.int(),
  has_task_concurrency_limits: z.boolean(),
  has_import_errors: z.boolean(),
  next_dagrun_logical_date: maybeTime,
  next_dagrun_data_interval_start: maybeTime,
  next_dagrun_data_interval_end: maybeTime,
  next_dagrun_run_after: maybeTime,
  owners: z.array(text),
  file_token: text,
});

export const dagDetailsReply = dagReply.extend({
  catchup: z.boolean(),
  dag_run_timeout: maybeText,
  asset_expression: jsonObject.nullable(),
  doc_md: z.null(),
  start_date: maybeTime,
  end_date: maybeTime,
  is_paused_upon_creation: z.boolean().nullable(),
  params: jsonObject,
  render_template_as_native_obj: z.boolean(),
  template_search_path: z.null(),
  timezone: text,
  last_parsed: time,
  default_args: z.null(),
  concurrency: z.int(),
  latest_dag_version: versionReply.nullable(),
});

export const timeDelta = z.object({
  __type: z.literal("TimeDelta"),
  days: z.int(),
  seconds: z.int(),
  microseconds: z.int(),
});

export const taskReply = z.object({
  task_id: text,
  task_display_name: text,
  owner: z.null(),
  start_date: maybeTime,
  end_date: maybeTime,
  trigger_rule: text,
  depends_on_past: z.boolean(),
  wait_for_downstream: z.boolean(),
  retries: z.int(),
  queue: text,
  pool: text,
  pool_slots: z.int(),
  execution_timeout: timeDelta.nullable(),
  retry_delay: timeDelta,
  retry_exponential_backoff: z.boolean(),
  priority_weight: z.number(),
  weight_rule: z.null(),
  ui_color: z.null(),
  ui_fgcolor: z.null(),
  template_fields: z.array(text),
  downstream_task_ids: z.array(text),
  doc_md: maybeText,
  operator_name: text,
  params: z.null(),
  class_ref: z.null(),
  is_mapped: z.boolean(),
  extra_links: z.array(text),
});

export const sourceReply = z.object({
  content: maybeText,
  dag_id: text,
  version_number: maybeInt,
  dag_display_name: text,
});

export const importErrorReply = z.object({
  import_error_id: z.int(),
  timestamp: time,
  filename: text,
  bundle_name: text,
  stack_trace: text,
});

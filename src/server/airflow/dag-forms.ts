import { join } from "node:path";
import type { z } from "zod";
import type { DagRecord } from "../../model/catalog.ts";
import { isoTime } from "../../model/runs.ts";
import type { AssetCondition, DagSpec, JsonObject, TaskSpec } from "../../model/spec.ts";
import { describeSchedule } from "../../model/text/describe-schedule.ts";
import { DAY_MS } from "../../model/time/duration.ts";
import type { Context } from "../../operations/context.ts";
import { type FoundDag, importErrors, problemsOf, versionOf } from "../../operations/dags.ts";
import { isJsonObject } from "../../operations/json-input.ts";
import type { Call } from "../route.ts";
import type { dagDetailsReply, dagReply, taskReply, timeDelta } from "../schemas/dags.ts";
import { BUNDLE_NAME, maybeIso, versionForms } from "./forms.ts";

type DagReply = z.output<typeof dagReply>;

export async function dagForm(
  { context, services }: Call,
  dag: DagRecord,
  problems = importErrors(context),
): Promise<DagReply> {
  const { spec } = await versionOf(context, dag.version);
  const { dagId, nextTick } = dag;
  return {
    dag_id: dagId,
    dag_display_name: dagId,
    is_paused: dag.paused,
    is_stale: dag.stale,
    last_parsed_time: isoTime(dag.loadedAt),
    last_parse_duration: null,
    last_expired: null,
    bundle_name: BUNDLE_NAME,
    bundle_version: null,
    relative_fileloc: dag.file,
    fileloc: join(services.dagFolder, dag.file),
    description: dag.description,
    timetable_summary: dag.schedule.kind === "manual" ? null : describeSchedule(dag.schedule),
    timetable_description: describeSchedule(dag.schedule),
    tags: dag.tags.map((name) => ({ name, dag_id: dagId, dag_display_name: dagId })),
    max_active_tasks: spec.maxActiveTasks ?? -1,
    max_active_runs: spec.maxActiveRuns,
    max_consecutive_failed_dag_runs: 0,
    has_task_concurrency_limits: spec.tasks.some((task) => task.maxActiveTisPerDag !== null),
    has_import_errors: problemsOf(dag, await problems).length > 0,
    next_dagrun_logical_date: maybeIso(nextTick?.start),
    next_dagrun_data_interval_start: maybeIso(nextTick?.start),
    next_dagrun_data_interval_end: maybeIso(nextTick?.end),
    next_dagrun_run_after: maybeIso(nextTick?.runAfter),
    owners: [],
    file_token: Buffer.from(dag.file).toString("base64url"),
  };
}

export function dagForms(call: Call, dags: DagRecord[]): Promise<DagReply[]> {
  if (dags.length === 0) return Promise.resolve([]);
  const problems = importErrors(call.context);
  return Promise.all(dags.map((dag) => dagForm(call, dag, problems)));
}

function assetExpression(condition: AssetCondition): JsonObject {
  if ("asset" in condition) return { asset: { uri: condition.asset, name: condition.asset, group: "asset" } };
  return "allOf" in condition
    ? { all: condition.allOf.map(assetExpression) }
    : { any: condition.anyOf.map(assetExpression) };
}

function paramsForm({ params }: DagSpec): JsonObject {
  const properties = params?.jsonSchema?.properties;
  const fields = Object.entries(isJsonObject(properties) ? properties : {}).map(([name, field]) => {
    const { default: value = null, description = null, ...schema } = isJsonObject(field) ? field : {};
    return [name, { value, description, schema }];
  });
  return Object.fromEntries(fields);
}

async function latestVersion(
  context: Context,
  dag: DagRecord,
): Promise<z.output<typeof dagDetailsReply>["latest_dag_version"]> {
  return (await versionForms(context, [dag])).get(dag.version) ?? null;
}

export async function dagDetailsForm(
  call: Call,
  { record, spec }: FoundDag,
): Promise<z.output<typeof dagDetailsReply>> {
  const dag = await dagForm(call, record);
  return {
    ...dag,
    catchup: spec.catchup,
    dag_run_timeout: spec.dagrunTimeoutMs === null ? null : `PT${spec.dagrunTimeoutMs / 1000}S`,
    asset_expression: spec.schedule.kind === "assets" ? assetExpression(spec.schedule.condition) : null,
    doc_md: null,
    start_date: maybeIso(spec.startDate),
    end_date: maybeIso(spec.endDate),
    is_paused_upon_creation: spec.isPausedUponCreation,
    params: paramsForm(spec),
    render_template_as_native_obj: false,
    template_search_path: null,
    timezone: spec.timezone,
    last_parsed: dag.last_parsed_time,
    default_args: null,
    concurrency: dag.max_active_tasks,
    latest_dag_version: await latestVersion(call.context, record),
  };
}

function timeDeltaForm(ms: number): z.output<typeof timeDelta> {
  return {
    __type: "TimeDelta",
    days: Math.floor(ms / DAY_MS),
    seconds: Math.floor((ms % DAY_MS) / 1000),
    microseconds: (ms % 1000) * 1000,
  };
}

/** Returns the form of each of the DAG's tasks. */
export function taskForms(spec: DagSpec): (task: TaskSpec) => z.output<typeof taskReply> {
  const downstream = new Map(spec.tasks.map(({ id }) => [id, [] as string[]]));
  for (const { id, upstream } of spec.tasks) for (const parent of upstream) downstream.get(parent)?.push(id);
  return (task) => ({
    task_id: task.id,
    task_display_name: task.id,
    owner: null,
    start_date: maybeIso(spec.startDate),
    end_date: maybeIso(spec.endDate),
    trigger_rule: task.triggerRule,
    depends_on_past: task.dependsOnPast,
    wait_for_downstream: task.waitForDownstream,
    retries: task.retries,
    queue: task.queue,
    pool: task.pool,
    pool_slots: task.poolSlots,
    execution_timeout: task.executionTimeoutMs === null ? null : timeDeltaForm(task.executionTimeoutMs),
    retry_delay: timeDeltaForm(task.retryDelayMs),
    retry_exponential_backoff: task.retryBackoff > 1,
    priority_weight: task.priorityWeight,
    weight_rule: null,
    ui_color: null,
    ui_fgcolor: null,
    template_fields: Object.keys(task.templates),
    downstream_task_ids: downstream.get(task.id) ?? [],
    doc_md: task.doc,
    operator_name: task.operator,
    params: null,
    class_ref: null,
    is_mapped: task.mapping !== null,
    extra_links: [],
  });
}

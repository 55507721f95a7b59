import type { z } from "zod";
import { TASK_DEFAULTS } from "../../model/defaults.ts";
import { type InstanceRecord, isoTime, type RunRecord, type TryRecord } from "../../model/runs.ts";
import type { InstanceInRun } from "../../model/search.ts";
import type { TaskSpec } from "../../model/spec.ts";
import type { Context } from "../../operations/context.ts";
import { versionOf } from "../../operations/dags.ts";
import { maskerFor } from "../../operations/masking.ts";
import type { instanceReply, runReply, tryReply } from "../schemas/runs.ts";
import { maybeIso, secondsBetween, uuidOf, versionForms } from "./forms.ts";

const TRIGGERED_BY = { scheduled: "timetable", asset_triggered: "asset", backfill: "backfill", manual: null } as const;

type RunReply = z.output<typeof runReply>;
type InstanceReply = z.output<typeof instanceReply>;

/** Returns the form of each of `runs`, with what they share read once. */
export async function runForms(context: Context, runs: RunRecord[]): Promise<(run: RunRecord) => Promise<RunReply>> {
  const versions = await versionForms(context, runs);
  const mask = maskerFor(context);
  return async (run) => ({
    dag_run_id: run.runId,
    dag_id: run.dagId,
    logical_date: isoTime(run.logicalDate),
    queued_at: isoTime(run.queuedAt),
    start_date: maybeIso(run.startDate),
    end_date: maybeIso(run.endDate),
    duration: secondsBetween(run),
    data_interval_start: isoTime(run.intervalStart),
    data_interval_end: isoTime(run.intervalEnd),
    run_after: isoTime(run.runAfter),
    last_scheduling_decision: null,
    run_type: run.type,
    state: run.state,
    triggered_by: TRIGGERED_BY[run.type],
    triggering_user_name: run.type === "manual" || run.type === "backfill" ? run.triggeredBy : null,
    conf: (await mask(run.conf)) ?? {},
    note: run.reason,
    dag_versions: [versions.get(run.version) ?? []].flat(),
    bundle_version: null,
    dag_display_name: run.dagId,
  });
}

export async function runForm(context: Context, run: RunRecord): Promise<RunReply> {
  return (await runForms(context, [run]))(run);
}

/** The tries that do not count against its retries: those before its last clear, and those that were lost. */
function triesForgiven({ tryNumber, state, ledger }: InstanceRecord): number {
  const betweenTries = state === "none" || state === "up_for_retry" || (state === "scheduled" && !ledger?.reschedules);
  return Math.max(0, tryNumber - (ledger?.retriesUsed ?? 0) - (betweenTries ? 0 : 1));
}

/** Returns the form of a try of any of `found`. */
export async function tryForms(
  context: Context,
  found: InstanceInRun[],
): Promise<(of: InstanceInRun, one: TryRecord) => z.output<typeof tryReply>> {
  const versions = await versionForms(
    context,
    found.map(({ run }) => run),
  );
  const tasks = new Map<string, Map<string, TaskSpec>>();
  for (const id of versions.keys()) {
    tasks.set(id, new Map((await versionOf(context, id)).spec.tasks.map((task) => [task.id, task])));
  }
  return ({ run, instance }, one) => {
    const task = tasks.get(run.version)?.get(one.taskId) ?? TASK_DEFAULTS;
    return {
      task_id: one.taskId,
      dag_id: run.dagId,
      dag_run_id: run.runId,
      map_index: one.mapIndex,
      start_date: maybeIso(one.startDate),
      end_date: maybeIso(one.endDate),
      duration: secondsBetween(one),
      state: one.state === "none" ? null : one.state,
      try_number: one.tryNumber,
      max_tries: triesForgiven(instance) + task.retries,
      task_display_name: one.taskId,
      dag_display_name: run.dagId,
      hostname: one.report?.worker ?? null,
      unixname: null,
      pool: task.pool,
      pool_slots: task.poolSlots,
      queue: task.queue,
      priority_weight: Math.round(task.priorityWeight),
      operator: task.operator,
      operator_name: task.operator,
      queued_when: maybeIso(one.queuedAt),
      scheduled_when: null,
      pid: null,
      executor: task.executor,
      executor_config: JSON.stringify(task.pod ?? {}),
      dag_version: versions.get(run.version) ?? null,
    };
  };
}

export async function instanceForms(
  context: Context,
  found: InstanceInRun[],
): Promise<(of: InstanceInRun) => InstanceReply> {
  const tryForm = await tryForms(context, found);
  return ({ run, instance }) => ({
    id: uuidOf(`${run.key} ${instance.mapIndex} ${instance.taskId}`),
    ...tryForm({ run, instance }, instance),
    logical_date: isoTime(run.logicalDate),
    run_after: isoTime(run.runAfter),
    note: instance.reason,
    rendered_map_index: instance.report?.label ?? (instance.mapIndex < 0 ? null : String(instance.mapIndex)),
    rendered_fields: instance.report?.rendered ?? {},
    trigger: null,
    triggerer_job: null,
  });
}

export async function instanceList(
  context: Context,
  { records, total = records.length }: { records: InstanceInRun[]; total?: number },
): Promise<{ task_instances: InstanceReply[]; total_entries: number }> {
  return { task_instances: records.map(await instanceForms(context, records)), total_entries: total };
}

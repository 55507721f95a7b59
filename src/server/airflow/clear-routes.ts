import { z } from "zod";
import type { Plan } from "../../model/commands.ts";
import { newInstance } from "../../model/runs.ts";
import type { InstanceInRun } from "../../model/search.ts";
import { clearTasks, previewClear } from "../../operations/clear.ts";
import type { Context } from "../../operations/context.ts";
import { markTasks, previewMark } from "../../operations/mark.ts";
import { runById } from "../../operations/runs.ts";
import type { SelectionInput } from "../../operations/selection.ts";
import { findInstance } from "../../operations/tries.ts";
import { instant } from "../listing.ts";
import { route } from "../route.ts";
import { text } from "../schemas/fields.ts";
import { instancesReply, runReply } from "../schemas/runs.ts";
import { INSTANCE, type InstanceCall } from "./instance-routes.ts";
import { keepNote, note } from "./notes.ts";
import { instanceList, runForm } from "./run-forms.ts";
import { chosenFields, updateMask } from "./update-mask.ts";

/** A reply lists this many of a plan's instances, and counts all. */
const MOST_LISTED = 10_000;

const off = z.boolean().default(false);
const widening = z.strictObject({
  include_upstream: off,
  include_downstream: off,
  include_future: off,
  include_past: off,
});
const clearing = {
  dry_run: z.boolean().default(true),
  run_on_latest_version: off.describe("A clear always moves to the latest"),
};
const clear = widening.extend({
  ...clearing,
  start_date: instant.nullish(),
  end_date: instant.nullish(),
  only_failed: z.boolean().default(true),
  only_running: off,
  reset_dag_runs: z.literal(true, "A clear always puts its runs back in the queue").default(true),
  task_ids: z
    .array(z.union([text, z.tuple([text, z.int()])]))
    .min(1)
    .nullish(),
  dag_run_id: text.nullish(),
});
const clearRun = z.strictObject({ ...clearing, only_failed: off });
const mark = widening.extend({ new_state: z.enum(["success", "failed", "skipped"]).nullish(), note });
const markMask = z.object(updateMask(["new_state", "note"]));
const markQuery = markMask.extend({ map_index: z.int().optional() });

type Instances = z.output<typeof instancesReply>;

function widened(body: z.output<typeof widening>): Partial<SelectionInput> {
  return {
    upstream: body.include_upstream,
    downstream: body.include_downstream,
    future: body.include_future,
    past: body.include_past,
  };
}

/** A plan's instances as they are now. */
async function planned(context: Context, plan: Plan): Promise<Instances> {
  const records: InstanceInRun[] = [];
  for (const { key, instances } of plan.runs) {
    const wanted = instances.slice(0, MOST_LISTED - records.length);
    if (wanted.length === 0) break;
    const [run] = await context.store.runs.list({ keys: [key] });
    if (run === undefined) continue;
    const stored = await context.store.instances.list({
      runKeys: [key],
      taskIds: [...new Set(wanted.map(({ taskId }) => taskId))],
    });
    const byName = new Map(stored.map((instance) => [`${instance.mapIndex} ${instance.taskId}`, instance]));
    for (const { taskId, mapIndex } of wanted) {
      records.push({ run, instance: byName.get(`${mapIndex} ${taskId}`) ?? newInstance(key, taskId, mapIndex) });
    }
    // A long plan must not keep the engine from its turn.
    await new Promise(setImmediate);
  }
  return instanceList(context, { records, total: plan.runs.reduce((sum, run) => sum + run.instances.length, 0) });
}

type MarkCall = InstanceCall & { query: z.output<typeof markQuery>; body: z.output<typeof mark> };

async function markInstance({ context, params, query, body }: MarkCall, dryRun: boolean): Promise<Instances> {
  const { dag_id: dagId, task_id: taskId } = params;
  const { new_state: state, note } = chosenFields(body, query);
  const run = await runById(context, dagId, params.dag_run_id);
  const mapIndex = params.map_index ?? query.map_index;
  if (mapIndex !== undefined || !state) await findInstance(context, run, taskId, mapIndex);
  const input = { ...widened(body), dagId, runIds: [run.runId], tasks: [{ taskId, mapIndex }] };
  const plan = state && (await (dryRun ? previewMark : markTasks)(context, { ...input, state }));
  if (!dryRun) await keepNote(context, note, run, taskId);
  if (plan && (dryRun || plan.runs.length > 0)) return planned(context, plan);
  const unchanged = await context.store.instances.list(
    { runKeys: [run.key], taskIds: [taskId], mapIndex },
    { limit: MOST_LISTED },
  );
  return instanceList(context, { records: unchanged.map((instance) => ({ run, instance })) });
}

const marking = { role: "Op", body: mark, reply: instancesReply } as const;

export const clearRoutes = [
  route(
    "POST /api/v2/dags/{dag_id}/clearTaskInstances",
    {
      role: "Op",
      summary: "Clear task instances; by default a dry run, of only the failed",
      body: clear,
      reply: instancesReply,
    },
    async ({ context, params, body }) => {
      const dateOf = (time: number | null | undefined): Date | undefined =>
        typeof time === "number" ? new Date(time) : undefined;
      const plan = await (body.dry_run ? previewClear : clearTasks)(context, {
        ...widened(body),
        dagId: params.dag_id,
        runIds: typeof body.dag_run_id === "string" ? [body.dag_run_id] : undefined,
        tasks: body.task_ids?.map((task) =>
          typeof task === "string" ? { taskId: task } : { taskId: task[0], mapIndex: task[1] },
        ),
        start: dateOf(body.start_date),
        end: dateOf(body.end_date),
        onlyFailed: body.only_failed,
        onlyRunning: body.only_running,
      });
      return planned(context, plan);
    },
  ),
  route(
    "POST /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/clear",
    {
      role: "Op",
      summary: "Clear a run; by default a dry run",
      body: clearRun,
      reply: z.union([instancesReply, runReply]),
    },
    async ({ context, params, body }) => {
      const input = { dagId: params.dag_id, runIds: [params.dag_run_id], onlyFailed: body.only_failed };
      if (body.dry_run) return planned(context, await previewClear(context, input));
      await clearTasks(context, input);
      return runForm(context, await runById(context, params.dag_id, params.dag_run_id));
    },
  ),
  route(`PATCH ${INSTANCE}`, { ...marking, summary: "Mark a task", query: markQuery }, (call) =>
    markInstance(call, false),
  ),
  route(`PATCH ${INSTANCE}/{map_index}`, { ...marking, summary: "Mark a mapped instance", query: markMask }, (call) =>
    markInstance(call, false),
  ),
  route(`PATCH ${INSTANCE}/dry_run`, { ...marking, summary: "Preview a mark", query: markQuery }, (call) =>
    markInstance(call, true),
  ),
  route(
    `PATCH ${INSTANCE}/{map_index}/dry_run`,
    { ...marking, summary: "Preview a mapped instance's mark", query: markMask },
    (call) => markInstance(call, true),
  ),
];

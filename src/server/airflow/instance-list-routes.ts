import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import type { Condition, InstanceField, Where } from "../../model/search.ts";
import type { DagSpec, TaskSpec } from "../../model/spec.ts";
import type { Context } from "../../operations/context.ts";
import { findDag, findTask, versionOf } from "../../operations/dags.ts";
import { runById } from "../../operations/runs.ts";
import {
  batchPage,
  batchPaging,
  between,
  bounds,
  containing,
  instant,
  many,
  only,
  type Paging,
  pageRequest,
  paging,
  pattern,
} from "../listing.ts";
import { route } from "../route.ts";
import { text } from "../schemas/fields.ts";
import { instancesReply, taskState } from "../schemas/runs.ts";
import { versionsOf } from "./code-routes.ts";
import { instanceList } from "./run-forms.ts";
import { TIME_ORDERS, TIMES, timesOf } from "./time-filters.ts";

const ORDERS: Record<string, InstanceField> = {
  ...TIME_ORDERS,
  id: "runKey",
  task_id: "taskId",
  state: "state",
  map_index: "mapIndex",
  rendered_map_index: "mapIndex",
  try_number: "tryNumber",
};

/** Airflow's clients may ask for `deferred`, which nothing here ever is. */
const state = z.enum([...taskState.options, "deferred"]);
const mappedFilter = z.object({
  ...paging("map_index"),
  ...bounds([...TIMES, "updated_at"], instant.optional()),
  ...bounds(["duration"], z.number().optional()),
  state: many(state),
  pool: many(text),
  queue: many(text),
  executor: many(text),
  operator: many(text),
  version_number: many(z.int()),
  try_number: many(z.int()),
  map_index: many(z.int()),
});
const filter = mappedFilter.extend({
  task_id: text.optional(),
  task_display_name_pattern: pattern,
  task_group_id: text.optional(),
});
const names = z.array(text).nullish();
const batchFilter = z.strictObject({
  ...batchPaging,
  ...bounds([...TIMES], instant.nullish()),
  ...bounds(["duration"], z.number().nullish()),
  dag_ids: names,
  dag_run_ids: names,
  task_ids: names,
  state: z.array(state.nullable()).nullish(),
  pool: names,
  queue: names,
  executor: names,
});

const OPTIONS = ["pool", "queue", "executor", "operator"] as const;
type OptionFilter = Partial<Record<(typeof OPTIONS)[number], string[] | null>> & { task_group_id?: string };

function isInGroup(spec: DagSpec, group: string | null, wanted: string): boolean {
  return (
    group !== null &&
    (group === wanted || isInGroup(spec, spec.groups.find(({ id }) => id === group)?.parent ?? null, wanted))
  );
}

/** Options are stored with a version's tasks, and not with each instance. */
async function tasksWith(context: Context, dagId: string, query: OptionFilter): Promise<Condition> {
  const { task_group_id: group } = query;
  if (group === undefined && !OPTIONS.some((option) => query[option])) return {};
  const oneOf: string[] = [];
  for (const { id } of await versionsOf(context, dagId)) {
    const { spec } = await versionOf(context, id);
    const fits = (task: TaskSpec): boolean =>
      OPTIONS.every((option) => query[option]?.includes(task[option] ?? "") ?? true) &&
      (group === undefined || isInGroup(spec, task.group, group));
    for (const task of spec.tasks.filter(fits)) oneOf.push(`${id} ${task.id}`);
  }
  return { oneOf };
}

type RunPath = { dag_id: string; dag_run_id: string };

/** Checks the names in a path, in which `~` stands for all. */
export async function inRuns(context: Context, { dag_id, dag_run_id }: RunPath): Promise<Where<InstanceField>> {
  if (dag_id !== "~" && dag_run_id !== "~") return { runKey: only((await runById(context, dag_id, dag_run_id)).key) };
  if (dag_id !== "~") await findDag(context, dag_id);
  return { dagId: only(dag_id), runId: only(dag_run_id) };
}

async function whereOf(context: Context, path: RunPath, query: z.output<typeof filter>): Promise<Where<InstanceField>> {
  const versions = query.version_number && (await versionsOf(context, path.dag_id));
  return {
    ...(await inRuns(context, path)),
    ...timesOf(query),
    updatedAt: between(query, "updated_at"),
    durationMs: between(query, "duration", 1000),
    taskId: { ...only(query.task_id), ...containing(query.task_display_name_pattern) },
    state: { oneOf: query.state },
    tryNumber: { oneOf: query.try_number },
    mapIndex: { oneOf: query.map_index },
    version: { oneOf: versions?.filter(({ number }) => query.version_number?.includes(number)).map(({ id }) => id) },
    versionedTask: await tasksWith(context, path.dag_id, query),
  };
}

async function list(
  context: Context,
  where: Where<InstanceField>,
  page: Paging,
): Promise<z.output<typeof instancesReply>> {
  return instanceList(context, await context.store.search.instances({ where, ...pageRequest(page, ORDERS) }));
}

export const instanceListRoutes = [
  route(
    "GET /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/taskInstances",
    { role: "Viewer", summary: "List task instances; `~` for every DAG or run", query: filter, reply: instancesReply },
    async ({ context, params, query }) => list(context, await whereOf(context, params, query), query),
  ),
  route(
    "POST /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/taskInstances/list",
    {
      role: "Viewer",
      summary: "List task instances, with the filter as the body",
      body: batchFilter,
      reply: instancesReply,
    },
    async ({ context, params, body }) => {
      const where = {
        ...timesOf(body),
        durationMs: between(body, "duration", 1000),
        dagId: only(params.dag_id, body.dag_ids),
        runId: only(params.dag_run_id, body.dag_run_ids),
        taskId: { oneOf: body.task_ids ?? undefined },
        state: { oneOf: body.state?.map((one) => one ?? "none") },
        versionedTask: await tasksWith(context, params.dag_id, body),
      };
      return list(context, where, batchPage(body, "id"));
    },
  ),
  route(
    "GET /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/taskInstances/{task_id}/listMapped",
    { role: "Viewer", summary: "List a mapped task's instances", query: mappedFilter, reply: instancesReply },
    async ({ context, params, query }) => {
      const run = await runById(context, params.dag_id, params.dag_run_id);
      const { spec } = await versionOf(context, run.version);
      if (findTask(spec, params.task_id).mapping === null) {
        throw new UserError(`Task "${params.task_id}" is not mapped.`, "not_found");
      }
      const where = await whereOf(context, params, { ...query, task_id: params.task_id });
      return list(context, { ...where, mapIndex: { ...where.mapIndex, gte: 0 } }, query);
    },
  ),
];

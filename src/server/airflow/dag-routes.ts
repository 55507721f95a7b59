import { z } from "zod";
import type { DagRecord } from "../../model/catalog.ts";
import type { RunField, Where } from "../../model/search.ts";
import { RUN_STATES } from "../../model/states.ts";
import { assetsOf } from "../../operations/assets.ts";
import type { Context } from "../../operations/context.ts";
import { deleteDag, findDag, findTask, importErrors, problemsOf, setPaused } from "../../operations/dags.ts";
import { between, bounds, instant, many, matches, pageOf, paging, pattern, sorted } from "../listing.ts";
import { route } from "../route.ts";
import { dagDetailsReply, dagReply, taskReply } from "../schemas/dags.ts";
import { collection, text } from "../schemas/fields.ts";
import { runState } from "../schemas/runs.ts";
import { dagDetailsForm, dagForm, dagForms, taskForms } from "./dag-forms.ts";
import { BUNDLE_NAME } from "./forms.ts";
import { updateMask } from "./update-mask.ts";

const flag = z.boolean().optional();
const dagFilter = z.object({
  ...paging("dag_id"),
  tags: many(text),
  tags_match_mode: z.enum(["any", "all"]).optional(),
  owners: many(text).describe("No DAG has an owner"),
  dag_id_pattern: pattern,
  dag_display_name_pattern: pattern,
  exclude_stale: z.boolean().default(true),
  paused: flag,
  has_import_errors: flag,
  last_dag_run_state: runState.optional(),
  bundle_name: text.optional(),
  bundle_version: text.optional(),
  has_asset_schedule: flag,
  asset_dependency: pattern,
  ...bounds(["dag_run_start_date", "dag_run_end_date"], instant.optional()),
  dag_run_state: many(runState),
  is_favorite: flag,
});
type DagFilter = z.output<typeof dagFilter>;

const dags = collection("dags", dagReply);
const pause = z.strictObject({ is_paused: z.boolean() });
const stats = collection(
  "dags",
  z.object({ dag_id: text, dag_display_name: text, stats: z.array(z.object({ state: runState, count: z.int() })) }),
);

/** Undefined when the query says nothing of runs. */
async function dagsWithRuns({ store }: Context, query: DagFilter): Promise<Set<string> | undefined> {
  if (!Object.keys(query).some((name) => name.startsWith("dag_run_"))) return undefined;
  const where: Where<RunField> = {
    startDate: between(query, "dag_run_start_date"),
    endDate: between(query, "dag_run_end_date"),
    state: { oneOf: query.dag_run_state },
  };
  return new Set((await store.search.runCounts(where)).map(({ dagId }) => dagId));
}

async function findDags(context: Context, query: DagFilter): Promise<{ page: DagRecord[]; total: number }> {
  const problems = await importErrors(context);
  const withRuns = await dagsWithRuns(context, query);
  const asksOfLastRun =
    query.last_dag_run_state !== undefined || query.order_by.some((term) => term.includes("last_run"));
  const lastRuns = asksOfLastRun ? await context.store.search.recentRuns(1) : undefined;
  const is = <T>(wanted: T | undefined, actual: T): boolean => wanted === undefined || wanted === actual;
  const found = (await context.store.catalog.dags()).filter(
    (dag) =>
      !(query.exclude_stale && dag.stale) &&
      (query.tags?.[query.tags_match_mode === "all" ? "every" : "some"]((tag) => dag.tags.includes(tag)) ?? true) &&
      matches(dag.dagId, query.dag_id_pattern) &&
      matches(dag.dagId, query.dag_display_name_pattern) &&
      is(query.paused, dag.paused) &&
      is(query.has_import_errors, problemsOf(dag, problems).length > 0) &&
      is(query.last_dag_run_state, lastRuns?.get(dag.dagId)?.[0]?.state) &&
      is(query.has_asset_schedule, dag.schedule.kind === "assets") &&
      (!query.asset_dependency || assetsOf(dag.schedule).some((name) => matches(name, query.asset_dependency))) &&
      (withRuns?.has(dag.dagId) ?? true) &&
      is(query.bundle_name, BUNDLE_NAME) &&
      !(query.owners || query.bundle_version || query.is_favorite),
  );
  const page = pageOf(found, query, {
    dag_id: (dag) => dag.dagId,
    dag_display_name: (dag) => dag.dagId,
    next_dagrun: (dag) => dag.nextTick?.start,
    last_run_state: (dag) => lastRuns?.get(dag.dagId)?.[0]?.state,
    last_run_start_date: (dag) => lastRuns?.get(dag.dagId)?.[0]?.startDate,
  });
  return { page, total: found.length };
}

export const dagRoutes = [
  route("GET /api/v2/dags", { role: "Viewer", summary: "List DAGs", query: dagFilter, reply: dags }, async (call) => {
    const { page, total } = await findDags(call.context, call.query);
    return { dags: await dagForms(call, page), total_entries: total };
  }),
  route(
    "PATCH /api/v2/dags",
    {
      role: "Op",
      summary: "Pause or unpause a page of DAGs",
      query: dagFilter.extend({
        ...updateMask(["is_paused"]),
        // A forgotten filter must not pause everything.
        dag_id_pattern: z.string("Say which DAGs to change, or ~ for all").max(250),
      }),
      body: pause,
      reply: dags,
    },
    async (call) => {
      const { page, total } = await findDags(call.context, call.query);
      await Promise.all(page.map(({ dagId }) => setPaused(call.context, dagId, call.body.is_paused)));
      return {
        dags: await dagForms(
          call,
          page.map((dag) => ({ ...dag, paused: call.body.is_paused })),
        ),
        total_entries: total,
      };
    },
  ),
  route("GET /api/v2/dags/{dag_id}", { role: "Viewer", summary: "Get a DAG", reply: dagReply }, async (call) =>
    dagForm(call, (await findDag(call.context, call.params.dag_id)).record),
  ),
  route(
    "PATCH /api/v2/dags/{dag_id}",
    {
      role: "Op",
      summary: "Pause or unpause a DAG",
      query: z.object(updateMask(["is_paused"])),
      body: pause,
      reply: dagReply,
    },
    async (call) => {
      await setPaused(call.context, call.params.dag_id, call.body.is_paused);
      return dagForm(call, (await findDag(call.context, call.params.dag_id)).record);
    },
  ),
  route(
    "DELETE /api/v2/dags/{dag_id}",
    { role: "Op", summary: "Delete a DAG with its history", status: 204 },
    async ({ context, params }) => {
      await deleteDag(context, params.dag_id);
      return null;
    },
  ),
  route(
    "GET /api/v2/dags/{dag_id}/details",
    { role: "Viewer", summary: "Get a DAG with its options", reply: dagDetailsReply },
    async (call) => dagDetailsForm(call, await findDag(call.context, call.params.dag_id)),
  ),
  route(
    "GET /api/v2/dags/{dag_id}/tasks",
    {
      role: "Viewer",
      summary: "List a DAG's tasks",
      query: z.object({ order_by: text.default("task_id") }),
      reply: collection("tasks", taskReply),
    },
    async ({ context, params, query }) => {
      const { spec } = await findDag(context, params.dag_id);
      const names = [
        "task_id",
        "task_display_name",
        "trigger_rule",
        "retries",
        "queue",
        "pool",
        "priority_weight",
        "operator_name",
        "start_date",
      ] as const;
      const keys = Object.fromEntries(names.map((name) => [name, (task: z.output<typeof taskReply>) => task[name]]));
      return {
        tasks: sorted(spec.tasks.map(taskForms(spec)), [query.order_by], keys),
        total_entries: spec.tasks.length,
      };
    },
  ),
  route(
    "GET /api/v2/dags/{dag_id}/tasks/{task_id}",
    { role: "Viewer", summary: "Get a task", reply: taskReply },
    async ({ context, params }) => {
      const { spec } = await findDag(context, params.dag_id);
      return taskForms(spec)(findTask(spec, params.task_id));
    },
  ),
  route(
    "GET /api/v2/dagTags",
    {
      role: "Viewer",
      summary: "List tags",
      query: z.object({ ...paging("name"), tag_name_pattern: pattern }),
      reply: collection("tags", text),
    },
    async ({ context, query }) => {
      const all = new Set((await context.store.catalog.dags()).flatMap(({ tags }) => tags));
      const found = [...all].filter((tag) => matches(tag, query.tag_name_pattern));
      return { tags: pageOf(found, query, { name: (tag) => tag }), total_entries: found.length };
    },
  ),
  route(
    "GET /api/v2/dagStats",
    {
      role: "Viewer",
      summary: "Count each DAG's runs by state",
      query: z.object({ dag_ids: many(text) }),
      reply: stats,
    },
    async ({ context, query }) => {
      const counts = await context.store.search.runCounts({ dagId: { oneOf: query.dag_ids } });
      const countOf = new Map(counts.map(({ dagId, state, count }) => [`${state} ${dagId}`, count]));
      const dags = [...new Set(counts.map(({ dagId }) => dagId))].sort().map((dagId) => ({
        dag_id: dagId,
        dag_display_name: dagId,
        stats: RUN_STATES.map((state) => ({ state, count: countOf.get(`${state} ${dagId}`) ?? 0 })),
      }));
      return { dags, total_entries: dags.length };
    },
  ),
];

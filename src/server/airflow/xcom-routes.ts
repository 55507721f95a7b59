import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import { instanceName, isoTime } from "../../model/runs.ts";
import type { InstanceInRun } from "../../model/search.ts";
import { shownOutput } from "../../operations/outputs.ts";
import { between, bounds, containing, instant, matches, only, pageRequest, paging, pattern } from "../listing.ts";
import { route } from "../route.ts";
import { collection, text } from "../schemas/fields.ts";
import { xcomReply } from "../schemas/runs.ts";
import { inRuns } from "./instance-list-routes.ts";
import { atIndex, INSTANCE, instanceAt } from "./instance-routes.ts";

/** An instance has one output, under Airflow's key for what a task returns. */
const KEY = "return_value";

const filter = z.object({
  ...paging("id"),
  ...bounds(["logical_date", "run_after"], instant.optional()),
  xcom_key: text.optional(),
  xcom_key_pattern: pattern,
  map_index: z.int().optional(),
  map_index_filter: z.int().optional(),
  dag_display_name_pattern: pattern,
  run_id_pattern: pattern,
  task_id_pattern: pattern,
});
const reading = atIndex.extend({ deserialize: z.boolean().default(false), stringify: z.boolean().default(false) });

function xcomForm({ run, instance }: InstanceInRun): z.output<typeof xcomReply> {
  return {
    key: KEY,
    timestamp: isoTime(instance.endDate ?? run.queuedAt),
    logical_date: isoTime(run.logicalDate),
    map_index: instance.mapIndex,
    task_id: instance.taskId,
    dag_id: run.dagId,
    run_id: run.runId,
    dag_display_name: run.dagId,
    task_display_name: instance.taskId,
    run_after: isoTime(run.runAfter),
  };
}

export const xcomRoutes = [
  route(
    `GET ${INSTANCE}/xcomEntries`,
    {
      role: "Viewer",
      summary: "List outputs; `~` for every DAG, run or task",
      query: filter,
      reply: collection("xcom_entries", xcomReply),
    },
    async ({ context, params, query }) => {
      const runs = await inRuns(context, params);
      if ((query.xcom_key ?? KEY) !== KEY || !matches(KEY, query.xcom_key_pattern))
        return { xcom_entries: [], total_entries: 0 };
      const where = {
        ...runs,
        dagId: { ...runs.dagId, ...containing(query.dag_display_name_pattern) },
        runId: { ...runs.runId, ...containing(query.run_id_pattern) },
        taskId: { ...only(params.task_id), ...containing(query.task_id_pattern) },
        mapIndex: only(query.map_index ?? query.map_index_filter),
        logicalDate: between(query, "logical_date"),
        runAfter: between(query, "run_after"),
      };
      const { total, records } = await context.store.search.instances(
        { where, ...pageRequest(query, { id: "runKey" as const }) },
        true,
      );
      return { xcom_entries: records.map(xcomForm), total_entries: total };
    },
  ),
  route(
    `GET ${INSTANCE}/xcomEntries/{xcom_key}`,
    { role: "Viewer", summary: "Get an output", query: reading, reply: xcomReply.extend({ value: z.unknown() }) },
    async (call) => {
      const found = await instanceAt(call);
      if (call.params.xcom_key !== KEY)
        throw new UserError(`A task has one output, and its key is "${KEY}".`, "not_found");
      const value = await shownOutput(call.context, found.instance);
      if (value === undefined) {
        throw new UserError(
          `Task "${instanceName(found.instance)}" has no output. Its state is ${found.instance.state}.`,
          "not_found",
        );
      }
      return {
        ...xcomForm(found),
        value: call.query.stringify && typeof value !== "string" ? JSON.stringify(value) : value,
      };
    },
  ),
];

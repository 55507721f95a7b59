import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import type { RunRecord } from "../../model/runs.ts";
import type { RunField, Where } from "../../model/search.ts";
import type { Context } from "../../operations/context.ts";
import { findDag } from "../../operations/dags.ts";
import { markRun } from "../../operations/mark.ts";
import { deleteRun, runById } from "../../operations/runs.ts";
import { triggerNewRun } from "../../operations/trigger.ts";
import { invalidField } from "../http-error.ts";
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
import { collection, jsonObject, text } from "../schemas/fields.ts";
import { runReply, runState, runType } from "../schemas/runs.ts";
import { versionsOf } from "./code-routes.ts";
import { keepNote, note } from "./notes.ts";
import { runForm, runForms } from "./run-forms.ts";
import { TIME_ORDERS, TIMES, timesOf } from "./time-filters.ts";
import { chosenFields, updateMask } from "./update-mask.ts";

const ORDERS: Record<string, RunField> = {
  ...TIME_ORDERS,
  id: "key",
  dag_id: "dagId",
  run_id: "runId",
  dag_run_id: "runId",
  state: "state",
};

const runs = collection("dag_runs", runReply);
const runFilter = z.object({
  ...paging("id"),
  ...bounds([...TIMES, "updated_at"], instant.optional()),
  run_type: many(runType),
  state: many(runState),
  dag_version: many(z.int()),
  run_id_pattern: pattern,
  triggering_user_name_pattern: pattern,
});
const batchFilter = z.strictObject({
  ...batchPaging,
  ...bounds([...TIMES], instant.nullish()),
  dag_ids: z.array(text).nullish(),
  states: z.array(runState).nullish(),
});
const trigger = z.strictObject({
  dag_run_id: text.nullish(),
  logical_date: instant.nullish().describe("Any time in the interval to run. Without one, a side run on the latest"),
  data_interval_start: instant.nullish(),
  data_interval_end: instant.nullish(),
  run_after: instant.nullish().describe("Not in the future"),
  conf: jsonObject.nullish(),
  note,
});
const patch = z.strictObject({ state: z.enum(["queued", "success", "failed"]).nullish(), note });

async function listRuns(context: Context, where: Where<RunField>, page: Paging): Promise<z.output<typeof runs>> {
  const { total, records } = await context.store.search.runs({ where, ...pageRequest(page, ORDERS) });
  return { dag_runs: await Promise.all(records.map(await runForms(context, records))), total_entries: total };
}

function triggerBy(context: Context, dagId: string, body: z.output<typeof trigger>): Promise<RunRecord> {
  const [start, end, date] = [
    body.data_interval_start ?? null,
    body.data_interval_end ?? null,
    body.logical_date ?? null,
  ];
  if ((start === null) !== (end === null) || (start ?? 0) > (end ?? 0)) {
    throw invalidField(
      ["body", "data_interval_end"],
      "Give both ends of the data interval, the earlier as its start, or neither.",
    );
  }
  if ((body.run_after ?? 0) > context.clock.now() + 60_000) {
    throw invalidField(
      ["body", "run_after"],
      "A triggered run starts at once. Trigger it when it is due, or give the DAG a schedule.",
    );
  }
  return triggerNewRun(context, {
    dagId,
    runId: body.dag_run_id ?? undefined,
    conf: body.conf,
    date: date === null ? undefined : new Date(date),
    interval: start === null || end === null ? undefined : { start, end },
  });
}

export const runRoutes = [
  route(
    "GET /api/v2/dags/{dag_id}/dagRuns",
    { role: "Viewer", summary: "List runs; `~` for every DAG", query: runFilter, reply: runs },
    async ({ context, params, query }) => {
      if (params.dag_id !== "~") await findDag(context, params.dag_id);
      const versions = query.dag_version && (await versionsOf(context, params.dag_id));
      const where = {
        ...timesOf(query),
        dagId: only(params.dag_id),
        updatedAt: between(query, "updated_at"),
        type: { oneOf: query.run_type },
        state: { oneOf: query.state },
        version: { oneOf: versions?.filter(({ number }) => query.dag_version?.includes(number)).map(({ id }) => id) },
        runId: containing(query.run_id_pattern),
        triggeredBy: containing(query.triggering_user_name_pattern),
      };
      return listRuns(context, where, query);
    },
  ),
  route(
    "POST /api/v2/dags/{dag_id}/dagRuns/list",
    { role: "Viewer", summary: "List runs, with the filter as the body", body: batchFilter, reply: runs },
    ({ context, params, body }) => {
      const where = {
        ...timesOf(body),
        dagId: only(params.dag_id, body.dag_ids),
        state: { oneOf: body.states ?? undefined },
      };
      return listRuns(context, where, batchPage(body, "id"));
    },
  ),
  route(
    "POST /api/v2/dags/{dag_id}/dagRuns",
    { role: "Op", summary: "Trigger a run", body: trigger, reply: runReply },
    async ({ context, params, body }) => {
      const run = await triggerBy(context, params.dag_id, body);
      await keepNote(context, body.note, run);
      return runForm(context, run);
    },
  ),
  route(
    "GET /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}",
    { role: "Viewer", summary: "Get a run", reply: runReply },
    async ({ context, params }) => runForm(context, await runById(context, params.dag_id, params.dag_run_id)),
  ),
  route(
    "PATCH /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}",
    { role: "Op", summary: "Mark a run", query: z.object(updateMask(["state", "note"])), body: patch, reply: runReply },
    async ({ context, params: { dag_id, dag_run_id }, query, body }) => {
      const { state, note } = chosenFields(body, query);
      if (state === "queued")
        throw new UserError('A run is queued again by clearing it: POST {"dry_run": false} to its /clear.');
      const run = await (state ? markRun(context, dag_id, dag_run_id, state) : runById(context, dag_id, dag_run_id));
      await keepNote(context, note, run);
      return runForm(context, run);
    },
  ),
  route(
    "DELETE /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}",
    { role: "Op", summary: "Delete a run", status: 204 },
    async ({ context, params }) => {
      await deleteRun(context, params.dag_id, params.dag_run_id);
      return null;
    },
  ),
];

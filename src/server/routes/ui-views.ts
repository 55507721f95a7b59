import { z } from "zod";
import { instanceName, type TryKey } from "../../model/runs.ts";
import { cellOf, instancesOfRun, taskHistory } from "../../operations/cells.ts";
import type { Context } from "../../operations/context.ts";
import { gridOf, gridOffset } from "../../operations/grid.ts";
import { callbackLogPage, logPage } from "../../operations/log-pages.ts";
import { maskerFor } from "../../operations/masking.ts";
import { codeOf, homeOf, structureOf } from "../../operations/overview.ts";
import { runById } from "../../operations/runs.ts";
import { findInstance, findTry, readLog } from "../../operations/tries.ts";
import { why } from "../../operations/why/why.ts";
import { listWorkers } from "../../operations/workers.ts";
import { count, many } from "../listing.ts";
import { route } from "../route.ts";
import { runState, runType, taskState } from "../schemas/runs.ts";
import { streamedReply } from "../streamed-reply.ts";

const version = z.object({ version: z.string().optional() });
const cell = z.object({ map_index: z.int().default(-1) });
const cursor = { cursor: count.default(0) };
const offset = count.default(0);
const gridWindow = z.object({
  limit: count.max(400).default(50),
  offset,
  key: many(z.int()),
  state: many(runState),
  run_type: many(runType),
  to: z.number().optional(),
  unfold: many(z.string()),
});
const instancePage = z.object({
  limit: count.max(10_000).default(1000),
  offset,
  task_id: z.string().optional(),
  state: many(taskState),
});

async function tryAt(
  context: Context,
  params: { dag_id: string; run_id: string; task_id: string; try_number: number },
  mapIndex: number,
): Promise<TryKey> {
  const run = await runById(context, params.dag_id, params.run_id);
  return findTry(context, await findInstance(context, run, params.task_id, mapIndex), params.try_number);
}

export const uiViewRoutes = [
  route("GET /ui/home", { role: "Viewer", summary: "What needs attention, and every DAG" }, ({ context, services }) =>
    homeOf(context, services.trouble()),
  ),
  route("GET /ui/workers", { role: "Viewer", summary: "The workers of the bullmq executor" }, ({ context }) =>
    listWorkers(context),
  ),
  route(
    "GET /ui/dags/{dag_id}",
    { role: "Viewer", summary: "A DAG's structure", query: version },
    ({ context, params, query }) => structureOf(context, params.dag_id, query.version),
  ),
  route(
    "GET /ui/dags/{dag_id}/code",
    { role: "Viewer", summary: "A version's source files", query: version },
    ({ context, params, query }) => codeOf(context, params.dag_id, query.version),
  ),
  route(
    "GET /ui/dags/{dag_id}/grid",
    { role: "Viewer", summary: "A window of the grid", query: gridWindow },
    ({ context, params, query }) => {
      const { limit, offset, key, state, run_type, to } = query;
      const where = {
        key: { oneOf: key },
        state: { oneOf: state },
        type: { oneOf: run_type },
        logicalDate: { lte: to },
      };
      return gridOf(context, params.dag_id, { where, limit, offset }, query.unfold);
    },
  ),
  route(
    "GET /ui/dags/{dag_id}/tasks/{task_id}/history",
    {
      role: "Viewer",
      summary: "A task's durations and checks over time",
      query: z.object({ limit: count.max(1000).default(100) }),
    },
    ({ context, params, query }) => taskHistory(context, params.dag_id, params.task_id, query.limit),
  ),
  route(
    "GET /ui/dags/{dag_id}/runs/{run_id}",
    { role: "Viewer", summary: "A run, and its place in the grid" },
    async ({ context, params }) => {
      const run = await runById(context, params.dag_id, params.run_id);
      return { run: { ...run, conf: await maskerFor(context)(run.conf) }, offset: await gridOffset(context, run) };
    },
  ),
  route(
    "GET /ui/dags/{dag_id}/why",
    {
      role: "Viewer",
      summary: "Why a DAG has no run for a date, or no new one",
      query: z.object({ date: z.string().optional() }),
    },
    ({ context, params, query }) => why(context, { dagId: params.dag_id, date: query.date }),
  ),
  route(
    "GET /ui/dags/{dag_id}/runs/{run_id}/why",
    {
      role: "Viewer",
      summary: "Why a run or a task is in its state",
      query: cell.extend({ task_id: z.string().optional() }),
    },
    ({ context, params, query }) =>
      why(context, { dagId: params.dag_id, runId: params.run_id, taskId: query.task_id, mapIndex: query.map_index }),
  ),
  route(
    "GET /ui/dags/{dag_id}/runs/{run_id}/instances",
    { role: "Viewer", summary: "A run's instances and their tries", query: instancePage },
    async ({ context, params, query: { task_id, state, ...page } }) =>
      instancesOfRun(context, await runById(context, params.dag_id, params.run_id), {
        taskId: task_id,
        states: state,
        ...page,
      }),
  ),
  route(
    "GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}",
    { role: "Viewer", summary: "All about one cell", query: cell },
    async ({ context, params, query }) =>
      cellOf(context, await runById(context, params.dag_id, params.run_id), params.task_id, query.map_index),
  ),
  route(
    "GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}/logs/{try_number}",
    { role: "Viewer", summary: "A page of a try's log", query: cell.extend(cursor) },
    async ({ context, params, query }) => logPage(context, await tryAt(context, params, query.map_index), query.cursor),
  ),
  route(
    "GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}/logs/{try_number}/download",
    { role: "Viewer", summary: "A try's whole log, as a file", query: cell, mediaType: "text/plain" },
    async ({ context, params, query, http }) => {
      const key = await tryAt(context, params, query.map_index);
      const name = `${params.dag_id}.${params.run_id}.${instanceName(key)}.${key.tryNumber}.log`.replace(
        /[^\w.[\]-]/g,
        "_",
      );
      return streamedReply(http, readLog(context, key), {
        "content-type": "text/plain; charset=utf-8",
        "content-disposition": `attachment; filename="${name}"`,
      });
    },
  ),
  route(
    "GET /ui/dags/{dag_id}/runs/{run_id}/callbacks/{callback_id}/log",
    { role: "Viewer", summary: "A page of a callback's log", query: z.object(cursor) },
    async ({ context, params, query }) =>
      callbackLogPage(context, await runById(context, params.dag_id, params.run_id), params.callback_id, query.cursor),
  ),
];

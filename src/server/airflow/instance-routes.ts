import { z } from "zod";
import type { InstanceInRun } from "../../model/search.ts";
import type { Context } from "../../operations/context.ts";
import { runById } from "../../operations/runs.ts";
import { findInstance, findTry, triesOf } from "../../operations/tries.ts";
import { why } from "../../operations/why/why.ts";
import { type Call, route } from "../route.ts";
import { collection } from "../schemas/fields.ts";
import { instanceReply, tryReply } from "../schemas/runs.ts";
import { instanceForms, tryForms } from "./run-forms.ts";

export const INSTANCE = "/api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/taskInstances/{task_id}";
export const atIndex = z.object({ map_index: z.int().default(-1) });

/** The index may be in the path or in the query. */
export interface InstanceCall {
  context: Context;
  params: Call<typeof INSTANCE>["params"] & { map_index?: number };
  query: { map_index?: number } | undefined;
}

export async function instanceAt({ context, params, query }: InstanceCall): Promise<InstanceInRun> {
  const run = await runById(context, params.dag_id, params.dag_run_id);
  return {
    run,
    instance: await findInstance(context, run, params.task_id, params.map_index ?? query?.map_index ?? -1),
  };
}

async function getInstance(call: InstanceCall): Promise<z.output<typeof instanceReply>> {
  const found = await instanceAt(call);
  return (await instanceForms(call.context, [found]))(found);
}

const tries = collection("task_instances", tryReply);

async function getTries(call: InstanceCall): Promise<z.output<typeof tries>> {
  const found = await instanceAt(call);
  const form = await tryForms(call.context, [found]);
  const all = await triesOf(call.context, found.instance);
  return { task_instances: all.map((one) => form(found, one)), total_entries: all.length };
}

async function getTry(
  call: InstanceCall & { params: { task_try_number: number } },
): Promise<z.output<typeof tryReply>> {
  const found = await instanceAt(call);
  const form = await tryForms(call.context, [found]);
  return form(found, await findTry(call.context, found.instance, call.params.task_try_number));
}

const dependencies = z.object({ dependencies: z.array(z.object({ name: z.string(), reason: z.string() })) });

/** The lines of `why`, for an instance that has yet to start. */
async function getDependencies(call: InstanceCall): Promise<z.output<typeof dependencies>> {
  const { run, instance } = await instanceAt(call);
  if (instance.state !== "none" && instance.state !== "scheduled") return { dependencies: [] };
  const { taskId, mapIndex } = instance;
  const { lines } = await why(call.context, { dagId: run.dagId, runId: run.runId, taskId, mapIndex });
  return { dependencies: lines.map(({ root, text }) => ({ name: root ?? "waiting", reason: text })) };
}

export const instanceRoutes = [
  route(`GET ${INSTANCE}`, { role: "Viewer", summary: "Get a task instance", reply: instanceReply }, getInstance),
  route(
    `GET ${INSTANCE}/{map_index}`,
    { role: "Viewer", summary: "Get a mapped instance", reply: instanceReply },
    getInstance,
  ),
  route(
    `GET ${INSTANCE}/dependencies`,
    { role: "Viewer", summary: "List what keeps an instance from starting", query: atIndex, reply: dependencies },
    getDependencies,
  ),
  route(
    `GET ${INSTANCE}/{map_index}/dependencies`,
    { role: "Viewer", summary: "List what keeps a mapped instance from starting", reply: dependencies },
    getDependencies,
  ),
  route(
    `GET ${INSTANCE}/tries`,
    { role: "Viewer", summary: "List an instance's tries", query: atIndex, reply: tries },
    getTries,
  ),
  route(
    `GET ${INSTANCE}/{map_index}/tries`,
    { role: "Viewer", summary: "List a mapped instance's tries", reply: tries },
    getTries,
  ),
  route(
    `GET ${INSTANCE}/tries/{task_try_number}`,
    { role: "Viewer", summary: "Get a try", query: atIndex, reply: tryReply },
    getTry,
  ),
  route(
    `GET ${INSTANCE}/{map_index}/tries/{task_try_number}`,
    { role: "Viewer", summary: "Get a mapped instance's try", reply: tryReply },
    getTry,
  ),
];

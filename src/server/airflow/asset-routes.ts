import { z } from "zod";
import { invariant, UserError } from "../../model/errors.ts";
import { type Asset, listAssets, postAssetEvent } from "../../operations/assets.ts";
import type { Context } from "../../operations/context.ts";
import { runById } from "../../operations/runs.ts";
import { triggerNewRun } from "../../operations/trigger.ts";
import { between, bounds, instant, many, matches, only, pageOf, pageRequest, paging, pattern } from "../listing.ts";
import { route } from "../route.ts";
import { collection, jsonObject, text } from "../schemas/fields.ts";
import { assetEventReply, assetReply } from "../schemas/resources.ts";
import { runReply } from "../schemas/runs.ts";
import { assetEventForms, assetForm, assetsCausing } from "./asset-forms.ts";
import { numberOf } from "./forms.ts";
import { runForm } from "./run-forms.ts";

const events = collection("asset_events", assetEventReply);
const assetFilter = z.object({
  ...paging("id"),
  name_pattern: pattern,
  uri_pattern: pattern,
  dag_ids: many(text),
  only_active: z.boolean().default(true).describe("Only those that a DAG names"),
});
const eventFilter = z.object({
  ...paging("timestamp"),
  ...bounds(["timestamp"], instant.optional()),
  asset_id: z.int().optional(),
  source_dag_id: text.optional(),
  source_task_id: text.optional(),
  source_run_id: text.optional(),
  source_map_index: z.int().optional(),
});

async function assetById(context: Context, id: number): Promise<Asset> {
  const asset = (await listAssets(context)).find(({ name }) => numberOf(name) === id);
  if (asset !== undefined) return asset;
  throw new UserError(`There is no asset ${id}. GET /api/v2/assets lists their ids.`, "not_found");
}

export const assetRoutes = [
  route(
    "GET /api/v2/assets",
    { role: "Viewer", summary: "List assets", query: assetFilter, reply: collection("assets", assetReply) },
    async ({ context, query }) => {
      const found = (await listAssets(context)).filter(({ name, producers, consumers }) => {
        const dagIds = [...consumers, ...producers.map(({ dagId }) => dagId)];
        const named =
          query.dag_ids?.some((dagId) => dagIds.includes(dagId)) ?? (dagIds.length > 0 || !query.only_active);
        return named && matches(name, query.name_pattern) && matches(name, query.uri_pattern);
      });
      const byName = ({ name }: Asset): string => name;
      const page = pageOf(found, query, { id: byName, name: byName, uri: byName });
      return { assets: await Promise.all(page.map((asset) => assetForm(context, asset))), total_entries: found.length };
    },
  ),
  route(
    "GET /api/v2/assets/events",
    { role: "Viewer", summary: "List asset events", query: eventFilter, reply: events },
    async ({ context, query }) => {
      const {
        asset_id,
        source_dag_id: dagId,
        source_run_id: runId,
        source_task_id: taskId,
        source_map_index: mapIndex,
      } = query;
      const asset = asset_id === undefined ? undefined : (await assetById(context, asset_id)).name;
      const { total, records } = await context.store.search.assetEvents({
        where: {
          asset: only(asset),
          at: between(query, "timestamp"),
          source: { holds: { dagId, runId, taskId, mapIndex } },
        },
        ...pageRequest(query, { id: "id", timestamp: "id" } as const),
      });
      return { asset_events: await assetEventForms(context, records), total_entries: total };
    },
  ),
  route(
    "POST /api/v2/assets/events",
    {
      role: "Op",
      summary: "Say that an asset was updated",
      body: z.strictObject({ asset_id: z.int(), extra: jsonObject.optional() }),
      reply: assetEventReply,
    },
    async ({ context, body }) => {
      const { name } = await assetById(context, body.asset_id);
      const [event] = await assetEventForms(context, [await postAssetEvent(context, name, body.extra ?? null)]);
      invariant(event, "each event has a form");
      return event;
    },
  ),
  route(
    "GET /api/v2/assets/{asset_id}",
    { role: "Viewer", summary: "Get an asset", reply: assetReply },
    async ({ context, params }) => assetForm(context, await assetById(context, params.asset_id)),
  ),
  route(
    "POST /api/v2/assets/{asset_id}/materialize",
    { role: "Op", summary: "Trigger the DAG that updates an asset", reply: runReply },
    async ({ context, params }) => {
      const { name, producers } = await assetById(context, params.asset_id);
      const [dagId, another] = new Set(producers.map((producer) => producer.dagId));
      if (dagId === undefined) throw new UserError(`No task has "${name}" among its outlets.`, "not_found");
      if (another !== undefined)
        throw new UserError(`Both "${dagId}" and "${another}" update "${name}". Trigger the one you mean.`, "conflict");
      return runForm(context, await triggerNewRun(context, { dagId }));
    },
  ),
  route(
    "GET /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/upstreamAssetEvents",
    { role: "Viewer", summary: "List the events that caused a run", reply: events },
    async ({ context, params }) => {
      const run = await runById(context, params.dag_id, params.dag_run_id);
      const [gt, lte] = run.assetEvents ?? [];
      const where = { asset: { oneOf: await assetsCausing(context, run) }, id: { gt, lte } };
      const { total, records } = await context.store.search.assetEvents({ where, order: [], limit: 1000, offset: 0 });
      return { asset_events: await assetEventForms(context, records), total_entries: total };
    },
  ),
];

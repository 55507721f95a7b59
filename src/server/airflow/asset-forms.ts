import type { z } from "zod";
import type { AssetEventRecord } from "../../model/records.ts";
import { isoTime, type RunRecord } from "../../model/runs.ts";
import { type Asset, assetsOf } from "../../operations/assets.ts";
import type { Context } from "../../operations/context.ts";
import { versionOf } from "../../operations/dags.ts";
import { maskerFor } from "../../operations/masking.ts";
import type { assetEventReply, assetReply } from "../schemas/resources.ts";
import { maybeIso, numberOf } from "./forms.ts";

const GROUP = "asset";

/** An asset is only a name, so its times are those of the DAGs that name it and of its latest event. */
export async function assetForm(
  { store }: Context,
  { name, producers, consumers }: Asset,
): Promise<z.output<typeof assetReply>> {
  const [latest] = await store.assets.events({ assets: [name] }, { newestFirst: true, limit: 1 });
  const dagIds = [...consumers, ...producers.map(({ dagId }) => dagId)];
  const dags = (await Promise.all(dagIds.map((dagId) => store.catalog.dag(dagId)))).flatMap((dag) => dag ?? []);
  const known = [
    ...dags.flatMap(({ createdAt, loadedAt }) => [createdAt, loadedAt]),
    ...(latest ? [latest.at] : []),
  ].sort((a, b) => a - b);
  const times = { created_at: isoTime(known[0] ?? 0), updated_at: isoTime(known.at(-1) ?? 0) };
  return {
    id: numberOf(name),
    name,
    uri: name,
    group: GROUP,
    extra: {},
    ...times,
    scheduled_dags: consumers.map((dag_id) => ({ dag_id, ...times })),
    producing_tasks: producers.map(({ dagId, taskId }) => ({ dag_id: dagId, task_id: taskId, ...times })),
    consuming_tasks: [],
    aliases: [],
    last_asset_event: latest ? { id: latest.id, timestamp: isoTime(latest.at) } : null,
  };
}

export async function assetsCausing(context: Context, run: RunRecord): Promise<string[]> {
  return run.assetEvents === null ? [] : assetsOf((await versionOf(context, run.version)).spec.schedule);
}

export async function assetEventForms(
  context: Context,
  events: AssetEventRecord[],
): Promise<z.output<typeof assetEventReply>[]> {
  const runs = await context.store.search.runsCausedBy(events.map(({ id }) => id));
  const causes = await Promise.all(runs.map((run) => assetsCausing(context, run)));
  const mask = maskerFor(context);
  const forms = events.map(async ({ id, asset, at, extra, source }) => ({
    id,
    asset_id: numberOf(asset),
    uri: asset,
    name: asset,
    group: GROUP,
    extra: (await mask(extra)) ?? {},
    source_task_id: source?.taskId ?? null,
    source_dag_id: source?.dagId ?? null,
    source_run_id: source?.runId ?? null,
    source_map_index: source?.mapIndex ?? -1,
    created_dagruns: runs
      .filter(
        ({ assetEvents: ids }, index) => ids !== null && ids[0] < id && id <= ids[1] && causes[index]?.includes(asset),
      )
      .map((run) => ({
        run_id: run.runId,
        dag_id: run.dagId,
        logical_date: isoTime(run.logicalDate),
        start_date: isoTime(run.startDate ?? run.queuedAt),
        end_date: maybeIso(run.endDate),
        state: run.state,
        data_interval_start: isoTime(run.intervalStart),
        data_interval_end: isoTime(run.intervalEnd),
      })),
    timestamp: isoTime(at),
  }));
  return Promise.all(forms);
}

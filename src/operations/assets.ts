import { UserError } from "../model/errors.ts";
import { LIMIT_SETTINGS } from "../model/limits.ts";
import type { AssetEventRecord } from "../model/records.ts";
import type { JsonObject, ScheduleSpec } from "../model/spec.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { assetsIn } from "../rules/asset-condition.ts";
import type { Context } from "./context.ts";
import { versionOf } from "./dags.ts";

export interface Asset {
  name: string;
  producers: { dagId: string; taskId: string }[];
  /** The DAGs that are scheduled on it. */
  consumers: string[];
}

export function assetsOf(schedule: ScheduleSpec): string[] {
  return schedule.kind === "assets" ? [...new Set(assetsIn(schedule.condition))] : [];
}

/** Those that a DAG names or that have had an event, by name. */
export async function listAssets(context: Context): Promise<Asset[]> {
  const assets = new Map<string, Asset>();
  const named = (name: string): Asset => {
    const asset = assets.get(name) ?? { name, producers: [], consumers: [] };
    assets.set(name, asset);
    return asset;
  };
  for (const { asset } of await context.store.assets.latest()) named(asset);
  for (const { dagId, stale, schedule, version } of await context.store.catalog.dags()) {
    if (stale) continue;
    for (const name of assetsOf(schedule)) named(name).consumers.push(dagId);
    for (const task of (await versionOf(context, version)).spec.tasks) {
      for (const name of task.outlets) named(name).producers.push({ dagId, taskId: task.id });
    }
  }
  return [...assets.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export async function findAsset(context: Context, name: string): Promise<Asset> {
  const assets = await listAssets(context);
  const asset = assets.find((other) => other.name === name);
  if (asset !== undefined) return asset;
  const known = assets.map((other) => other.name);
  const hint = didYouMean(name, known) || ' "millrace assets list" shows those there are.';
  throw new UserError(`No DAG names an asset ${JSON.stringify(name)}.${hint}`, "not_found");
}

/** Says that something outside has updated an asset. A misspelt name is refused, since its event would start nothing. */
export async function postAssetEvent(
  context: Context,
  asset: string,
  extra: JsonObject | null,
): Promise<AssetEventRecord> {
  await findAsset(context, asset);
  const { maxConfBytes } = context.limits;
  if (Buffer.byteLength(JSON.stringify(extra)) > maxConfBytes) {
    throw new UserError(`An event's extra may have ${maxConfBytes} bytes, as ${LIMIT_SETTINGS.maxConfBytes} says.`);
  }
  return context.send({ type: "post_asset_event", asset, extra });
}

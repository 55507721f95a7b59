import { findChanges, type SyncOptions } from "./folder-changes.ts";

/**
 * Brings the catalog up to date with the DAG folder. Every command calls it, so with nothing to load
 * it only stats files. `changed` says that DAGs, listeners or problems differ from before.
 */
export async function syncFolder(options: SyncOptions): Promise<{ changed: boolean }> {
  const changes = await findChanges(options);
  if (changes.toLoad.length > 0 || changes.removed.length > 0) {
    const { storeChanges } = await import("./store-changes.ts");
    return { changed: await storeChanges(changes, options) };
  }
  if (changes.refreshed.length > 0) {
    await options.catalog.save({ bundles: [], versions: [], files: changes.refreshed, removedFiles: [], dags: [] });
  }
  return { changed: false };
}

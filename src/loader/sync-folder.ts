import { type FolderChanges, findChanges, type SyncOptions } from "./folder-changes.ts";

/** Resolves to whether DAGs, listeners or problems differ from before. */
export async function applyChanges(changes: FolderChanges, options: SyncOptions): Promise<boolean> {
  if (changes.toLoad.length > 0 || changes.removed.length > 0) {
    if (changes.toLoad.length > 0) await options.warmUp?.();
    const { storeChanges } = await import("./store-changes.ts");
    return storeChanges(changes, options);
  }
  if (changes.refreshed.length > 0) {
    await options.catalog.save({ bundles: [], versions: [], files: changes.refreshed, removedFiles: [], dags: [] });
  }
  return false;
}

/** Brings the catalog up to date with the DAG folder. With nothing to load, it only stats files. */
export async function syncFolder(options: SyncOptions): Promise<{ changed: boolean }> {
  return { changed: await applyChanges(await findChanges(options), options) };
}

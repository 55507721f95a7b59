import type { DagVersion } from "../model/catalog.ts";
import type { CatalogStore } from "../model/store.ts";
import type { Database } from "./database.ts";
import { lastIds } from "./last-ids.ts";
import { oneOf, sql } from "./sql.ts";
import { bundles, dags, files, versions } from "./tables.ts";

/** Specs differ ten-thousandfold in size, so the cache is bounded by the tasks in it. */
const CACHED_TASKS = 50_000;
/** Or else a DAG that is edited all day would fill it with versions that no run uses any more. */
const CACHED_VERSIONS_OF_DAG = 4;

export function catalogStore(db: Database): CatalogStore & { forgetVersions(): void } {
  /** Least recently used first. */
  const cache = new Map<string, DagVersion>();
  let cachedTasks = 0;

  /** The ids of the versions that were last read from the database for each DAG, oldest first. */
  const lastRead = new Map<string, string[]>();

  function forget(id: string): void {
    const version = cache.get(id);
    if (version !== undefined && cache.delete(id)) cachedTasks -= version.spec.tasks.length + 1;
  }

  function remember(version: DagVersion): DagVersion {
    if (!cache.delete(version.id)) {
      cachedTasks += version.spec.tasks.length + 1;
      const ids = [...(lastRead.get(version.spec.id) ?? []).filter((id) => id !== version.id), version.id];
      if (ids.length > CACHED_VERSIONS_OF_DAG) forget(ids.shift() as string);
      lastRead.set(version.spec.id, ids);
    }
    cache.set(version.id, version);
    for (const oldest of cache.values()) {
      if (cachedTasks <= CACHED_TASKS || oldest === version) break;
      forget(oldest.id);
    }
    return version;
  }

  return {
    async save(update) {
      const assetCursor = (await lastIds(db)).assetEvent;
      const createdAt = update.dags[0]?.loadedAt ?? 0;
      await db.write([
        sql`delete from files where ${oneOf("path", update.removedFiles)}`,
        bundles.upsert(update.bundles.map((content) => ({ hash: content.hash, content }))),
        versions.upsert(update.versions.map((version) => ({ ...version, dagId: version.spec.id, createdAt }))),
        sql`update versions
          set number = 1 + (select coalesce(max(number), 0) from versions as other where other.dag_id = versions.dag_id)
          where ${oneOf(
            "id",
            update.versions.map(({ id }) => id),
          )} and number is null`,
        files.upsert(update.files),
        dags.upsert(update.dags.map((dag) => ({ ...dag, assetCursor, createdAt: dag.loadedAt }))),
      ]);
    },
    files: () => files.read(db, sql`order by path`),
    brokenFiles: () => files.read(db, sql`where problems <> '[]' order by path`),
    dags: () => dags.read(db, sql`order by dag_id`),
    dag: (dagId) => dags.first(db, sql`where dag_id = ${dagId}`),
    async version(id) {
      const version = cache.get(id);
      if (version) return remember(version);
      const row = await versions.first(db, sql`where id = ${id}`);
      return row && remember(cache.get(id) ?? { id, bundle: row.bundle, spec: row.spec });
    },
    bundle: async (hash) => (await bundles.first(db, sql`where hash = ${hash}`))?.content,
    forgetVersions() {
      cache.clear();
      lastRead.clear();
      cachedTasks = 0;
    },
  };
}

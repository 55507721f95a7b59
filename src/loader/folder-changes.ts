import { setImmediate } from "node:timers/promises";
import type { FileRecord } from "../model/catalog.ts";
import type { Limits } from "../model/limits.ts";
import type { CatalogStore } from "../model/store.ts";
import type { Clock } from "../model/time/clock.ts";
import { type FoundFiles, findDagFiles } from "./find-files.ts";
import { DiskView, type Fingerprint } from "./fingerprint.ts";
import type { Describe } from "./load-files.ts";

/** The engine shares this thread, and must not wait for a large folder. */
const FILES_PER_TURN = 250;

export interface SyncOptions {
  dagsFolder: string;
  catalog: CatalogStore;
  describe: Describe;
  /** Called before files are bundled, so that the process that describes them can start meanwhile. */
  warmUp?(): Promise<void>;
  clock: Clock;
  limits: Limits;
  pausedByDefault: boolean;
  /** Also loads files that have not changed: those whose code failed, or all. */
  reload?: "failed" | "all";
  /** For a process whose environment is not the one that tasks run in. */
  ignoreEnv?: boolean;
}

/** How the folder differs from the catalog. */
export interface FolderChanges {
  found: FoundFiles;
  disk: DiskView;
  known: Map<string, FileRecord>;
  toLoad: string[];
  removed: string[];
  /** Records to store without a load. */
  refreshed: FileRecord[];
}

export async function findChanges(options: SyncOptions): Promise<FolderChanges> {
  const found = await findDagFiles(options.dagsFolder);
  const disk = new DiskView(found.root, options.limits);
  const known = new Map((await options.catalog.files()).map((record) => [record.path, record]));
  const changed = new Set<string>();
  const touched: FileRecord[] = [];
  const rivalries: [string, string[]][] = [];
  for (const [index, file] of found.files.entries()) {
    if (index % FILES_PER_TURN === FILES_PER_TURN - 1) await setImmediate();
    const record = known.get(file);
    if (!record || options.reload === "all") {
      changed.add(file);
      continue;
    }
    const fingerprint = JSON.parse(record.fingerprint) as Fingerprint;
    const verdict = disk.compare(fingerprint, options.ignoreEnv ?? false);
    const retries = options.reload === "failed" && (fingerprint.retryAt ?? Infinity) <= options.clock.now();
    if (verdict === "changed" || retries) changed.add(file);
    if (verdict === "touched") touched.push({ ...record, fingerprint: JSON.stringify(fingerprint) });
    if (fingerprint.rivals) rivalries.push([file, fingerprint.rivals]);
  }

  const present = new Set(found.files);
  // A file that lost an id gets its chance when the owner changes or goes.
  for (const [file, rivals] of rivalries) {
    if (rivals.some((rival) => changed.has(rival) || !present.has(rival))) changed.add(file);
  }
  const refreshed = touched.filter(({ path }) => !changed.has(path));
  const hidden = found.unreadable.map(({ place }) => place.file);
  for (const problem of found.unreadable) {
    const path = problem.place.file;
    if (known.has(path)) continue;
    const fingerprint = JSON.stringify({ setup: "", inputs: {} } satisfies Fingerprint);
    refreshed.push({
      path,
      fingerprint,
      bundle: null,
      listeners: [],
      problems: [problem],
      loadedAt: options.clock.now(),
    });
  }
  const removed = [...known.keys()].filter(
    (path) => !present.has(path) && !hidden.some((folder) => path.startsWith(folder)),
  );
  return { found, disk, known, toLoad: found.files.filter((file) => changed.has(file)), removed, refreshed };
}

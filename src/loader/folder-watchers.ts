import { type FSWatcher, statSync, watch } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { IGNORE_FILE, isDagFileName } from "./find-files.ts";
import type { FolderChanges } from "./folder-changes.ts";

/** What matters in one folder. `searched` is for DAG files, and `listed` for any name that comes or goes. */
interface Interest {
  names: Set<string>;
  searched?: true;
  listed?: true;
}

/** Tells a folder from another that has taken its place. Undefined if there is none. */
function identityOf(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isDirectory() ? `${stats.dev}:${stats.ino}:${stats.birthtimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

function interestsOf({ found, disk }: FolderChanges): Map<string, Interest> {
  const interests = new Map<string, Interest>();
  const interestIn = (folder: string): Interest => {
    const interest = interests.get(folder) ?? { names: new Set() };
    interests.set(folder, interest);
    return interest;
  };
  for (const folder of found.folders) interestIn(resolve(found.root, folder)).searched = true;
  for (const path of [".", ...disk.examined()]) {
    const absolute = resolve(found.root, path);
    interestIn(dirname(absolute)).names.add(basename(absolute));
    if (path.endsWith("/")) interestIn(absolute).listed = true;
  }
  return interests;
}

/** One watcher for each folder that holds an input, and none for files, which would soon use up the system's. */
export class FolderWatchers {
  readonly #onEvent: () => void;
  readonly #open = new Map<string, { identity: string; watcher: FSWatcher }>();
  #interests = new Map<string, Interest>();

  constructor(onEvent: () => void) {
    this.#onEvent = onEvent;
  }

  /** Returns whether a folder is newly watched, in which a change may just have been missed. */
  cover(changes: FolderChanges): boolean {
    this.#interests = interestsOf(changes);
    for (const [folder, { identity }] of this.#open) {
      if (!this.#interests.has(folder) || identityOf(folder) !== identity) this.#drop(folder);
    }
    const before = this.#open.size;
    for (const folder of this.#interests.keys()) if (!this.#open.has(folder)) this.#add(folder);
    return this.#open.size > before;
  }

  close(): void {
    for (const folder of this.#open.keys()) this.#drop(folder);
  }

  #add(folder: string): void {
    const identity = identityOf(folder);
    if (identity === undefined) return;
    try {
      const watcher = watch(folder, (event, name) => this.#matters(folder, event, name) && this.#onEvent());
      this.#open.set(folder, { identity, watcher: watcher.on("error", () => this.#drop(folder)) });
    } catch {
      // Out of watches, or a file system without them: the regular look finds the change.
    }
  }

  #drop(folder: string): void {
    this.#open.get(folder)?.watcher.close();
    this.#open.delete(folder);
  }

  #matters(folder: string, event: string, name: string | null): boolean {
    const interest = this.#interests.get(folder);
    if (name === null || interest?.names.has(name) || (interest?.listed && event === "rename")) return true;
    if (!interest?.searched) return false;
    if (name === IGNORE_FILE || isDagFileName(name)) return true;
    const path = join(folder, name);
    return event === "rename" && (this.#interests.has(path) || identityOf(path) !== undefined);
  }
}

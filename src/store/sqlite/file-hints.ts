import { closeSync, constants, type FSWatcher, mkdirSync, openSync, watch, writeSync } from "node:fs";
import { join } from "node:path";
import type { Backend } from "../database.ts";
import { HintListeners } from "../hint-listeners.ts";

/** A hint is a write to a small file that other processes watch. Listeners also poll, so a failure here only delays. */
export function fileHints(folder: string): Pick<Backend, "hint" | "onHint"> & { close(): void } {
  const listeners = new HintListeners();
  let watcher: FSWatcher | undefined;
  mkdirSync(folder, { recursive: true, mode: 0o700 });

  return {
    hint(hint) {
      try {
        // Written in place: a truncation would give the file system's journal work that the next commit waits for.
        const file = openSync(join(folder, hint), constants.O_WRONLY | constants.O_CREAT, 0o600);
        try {
          writeSync(file, "!");
        } finally {
          closeSync(file);
        }
      } catch {
        listeners.tell(hint);
      }
    },
    onHint(hint, listener) {
      try {
        watcher ??= watch(folder, { persistent: false }, (_event, name) => listeners.tell(name)).on("error", () => {});
      } catch {
        // The system has run out of watches.
      }
      return listeners.add(hint, listener);
    },
    close: () => watcher?.close(),
  };
}

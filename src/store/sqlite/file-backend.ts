import { join } from "node:path";
import type { Backend } from "../database.ts";
import { HOME_FILES, prepareHome } from "../home.ts";
import { STATE_TABLES } from "../schema.ts";
import { sql } from "../sql.ts";
import { lastLeader } from "../tables.ts";
import { fileHints } from "./file-hints.ts";
import { isLocked, tryLock } from "./file-lock.ts";
import { LogFile } from "./log-file.ts";
import { openFile } from "./open-file.ts";
import { SearchThread } from "./search-thread.ts";

export function fileBackend(home: string): Backend {
  prepareHome(home);
  const db = openFile(join(home, HOME_FILES.state), STATE_TABLES, "full");
  const logDb = new LogFile(join(home, HOME_FILES.logs));
  const searchDb = new SearchThread(join(home, HOME_FILES.state));
  const hints = fileHints(join(home, HOME_FILES.hints));
  const lockPath = join(home, HOME_FILES.lock);
  let held: (() => void) | undefined;

  return {
    db,
    logDb,
    searchDb,
    // Nothing takes the lock from a live process, so there is no token to check.
    async commit(writes, hint) {
      await db.write(writes);
      if (hint) hints.hint(hint);
    },
    hint: hints.hint,
    onHint: hints.onHint,
    async tryLead(leader) {
      const unlock = tryLock(lockPath);
      if (!unlock) return undefined;
      held = unlock;
      try {
        await db.write([lastLeader.upsert([{ id: 1, leader }])]);
      } catch (error) {
        unlock();
        throw error;
      }
      return { lost: new Promise(() => {}), release: async () => unlock() };
    },
    leader: async () => (isLocked(lockPath) ? (await lastLeader.first(db, sql``))?.leader : undefined),
    async close() {
      hints.close();
      await Promise.all([logDb.close(), searchDb.close()]);
      db.handle.close();
      held?.();
    },
  };
}

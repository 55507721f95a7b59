import Sqlite from "better-sqlite3";
import { UserError } from "../../model/errors.ts";
import { createPrivateFile } from "../home.ts";
import { migration, SCHEMA_VERSION } from "../schema.ts";
import type { Table } from "../table.ts";
import { Connection, explainNoRoom } from "./connection.ts";
import { openHandle } from "./open-handle.ts";

const BUSY_TIMEOUT_MS = 30_000;
const WAL_KEEP_BYTES = 16 * 1024 * 1024;

export function isBusy(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY");
}

/** Changing the journal mode does not wait for others as a write does. */
function switchToWal(handle: Sqlite.Database): void {
  const giveUpAt = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      handle.pragma("journal_mode = wal");
      return;
    } catch (error) {
      if (!isBusy(error) || performance.now() > giveUpAt) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/** Opens one of the home's databases, creating or migrating it if need be. */
export function openFile(path: string, tables: Table[], synchronous: "full" | "normal"): Connection {
  // SQLite gives its side files the mode of this one.
  createPrivateFile(path);
  const handle = openHandle(path, { timeout: BUSY_TIMEOUT_MS });
  const due = (): string[] =>
    migration(handle.pragma("user_version", { simple: true }) as number, tables, "sqlite", path);
  try {
    const behind = due().length > 0;
    switchToWal(handle);
    handle.exec(`pragma synchronous = ${synchronous}; pragma journal_size_limit = ${WAL_KEEP_BYTES}`);
    // Asked again under the write lock: another process may have been first.
    const migrate = handle.transaction(() =>
      handle.exec([...due(), `pragma user_version = ${SCHEMA_VERSION}`].join(";")),
    );
    if (behind) migrate.immediate();
    return new Connection(handle);
  } catch (error) {
    handle.close();
    if (error instanceof Sqlite.SqliteError && /^SQLITE_(NOTADB|CORRUPT)/.test(error.code)) {
      throw new UserError(`${path} cannot be read: ${error.message}. Restore it from a backup.`, "conflict");
    }
    throw explainNoRoom(error, path);
  }
}

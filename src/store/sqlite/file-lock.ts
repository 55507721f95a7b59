import type Sqlite from "better-sqlite3";
import { createPrivateFile } from "../home.ts";
import { isBusy } from "./open-file.ts";
import { openHandle } from "./open-handle.ts";

/** Long enough for every `isLocked` in progress to end, unless its process is frozen. */
const PROBE_WAIT_MS = 200;

/** The open connection if `statements` met no lock. */
function attempt(path: string, statements: string, timeout: number): Sqlite.Database | undefined {
  createPrivateFile(path);
  const handle = openHandle(path, { timeout });
  try {
    return handle.exec(statements);
  } catch (error) {
    handle.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

/** Looks with a shared lock, so that two who look never take each other for the holder. */
export function isLocked(path: string): boolean {
  return attempt(path, "pragma user_version", 0)?.close() === undefined;
}

/** The system frees the lock when its process ends, however it ends. Returns a way to free it sooner. */
export function tryLock(path: string): (() => void) | undefined {
  if (isLocked(path)) return undefined;
  const handle = attempt(path, "pragma journal_mode = memory; begin exclusive", PROBE_WAIT_MS);
  return handle && (() => void handle.close());
}

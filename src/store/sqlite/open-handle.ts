import { createRequire } from "node:module";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { errorCode, UserError } from "../../model/errors.ts";
import { shellWord } from "../../model/text/shell-word.ts";

function isMissingAddon(error: unknown): boolean {
  return error instanceof Error && ("tries" in error || errorCode(error) === "ERR_DLOPEN_FAILED");
}

/** The first of these loads the native addon, which a held-back install script or a change of Node leaves unusable. */
export function openHandle(source: string | Buffer, options?: Sqlite.Options): Sqlite.Database {
  try {
    return new Sqlite(source, options);
  } catch (error) {
    if (!isMissingAddon(error)) throw error;
    const folder = dirname(createRequire(import.meta.url).resolve("better-sqlite3/package.json"));
    throw new UserError(
      `SQLite's native addon is not built for Node ${process.versions.node}: its install script did not run, or ran ` +
        `under another version of Node. To build it:\n  npm run install --prefix ${shellWord(folder)}`,
      "conflict",
    );
  }
}

import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isUserError, messageOf, UserError } from "../../model/errors.ts";
import { createPrivateFile, flushToDisk, HOME_FILES, prepareHome, requireState } from "../home.ts";
import type { StoreOptions } from "../open-store.ts";
import { inTransaction } from "../postgres/whole-database.ts";
import { LOG_TABLES, STATE_TABLES } from "../schema.ts";
import { openFile } from "../sqlite/open-file.ts";
import { copyTables } from "./copy-tables.ts";

/** Logs first: ahead of the state, they would turn up in later runs that get the same keys. */
const FILES = [
  { name: HOME_FILES.logs, tables: LOG_TABLES },
  { name: HOME_FILES.state, tables: STATE_TABLES },
];

function snapshotFiles(home: string, folder: string): void {
  for (const { name, tables } of FILES) {
    const { handle } = openFile(join(home, name), tables, "full");
    try {
      createPrivateFile(join(folder, name));
      handle.prepare("vacuum into ?").run(join(folder, name));
    } finally {
      handle.close();
    }
  }
}

function snapshotPostgres(databaseUrl: string, folder: string): Promise<void> {
  return inTransaction(databaseUrl, "isolation level repeatable read read only", async (source) => {
    for (const { name, tables } of FILES) {
      const target = openFile(join(folder, name), tables, "normal");
      await copyTables(source, target, tables).finally(() => target.handle.close());
    }
  });
}

/** Writes one moment's state, while work goes on, as a home folder without a key. The folder appears whole or not at all. */
export async function backUp({ home, databaseUrl }: StoreOptions, folder: string): Promise<{ bytes: number }> {
  if (!databaseUrl) requireState(home);
  if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).length === 0)) {
    throw new UserError(
      `${folder} exists already, and a backup never replaces anything. Name a new folder.`,
      "conflict",
    );
  }
  let draft: string | undefined;
  try {
    mkdirSync(dirname(folder), { recursive: true });
    draft = mkdtempSync(`${folder}.partial-`);
    prepareHome(draft);
    await (databaseUrl ? snapshotPostgres(databaseUrl, draft) : snapshotFiles(home, draft));
    for (const name of [...readdirSync(draft), "."]) flushToDisk(join(draft, name));
    renameSync(draft, folder);
    flushToDisk(dirname(folder));
  } catch (error) {
    if (draft) rmSync(draft, { recursive: true, force: true });
    throw isUserError(error)
      ? error
      : new UserError(`No backup was made in ${folder}: ${messageOf(error)}`, "conflict");
  }
  return { bytes: FILES.reduce((sum, { name }) => sum + statSync(join(folder, name)).size, 0) };
}

import { join } from "node:path";
import { UserError } from "../../model/errors.ts";
import type { Database } from "../database.ts";
import { HOME_FILES, requireState } from "../home.ts";
import { TRY_LEAD_FOR_TRANSACTION } from "../postgres/leadership.ts";
import { inTransaction } from "../postgres/whole-database.ts";
import { LOG_TABLES, STATE_TABLES } from "../schema.ts";
import { raw } from "../sql.ts";
import type { Connection } from "../sqlite/connection.ts";
import { tryLock } from "../sqlite/file-lock.ts";
import { openFile } from "../sqlite/open-file.ts";
import { counters, lastLeader } from "../tables.ts";
import { copyTables } from "./copy-tables.ts";

const ALL_TABLES = [...STATE_TABLES, ...LOG_TABLES];

async function claimEmpty(target: Database): Promise<void> {
  const [lock] = await target.query<{ taken: boolean }>(raw(`select ${TRY_LEAD_FOR_TRANSACTION} as taken`));
  if (!lock?.taken) throw new UserError("A scheduler is using that database. Stop it, and copy again.", "conflict");
  await target.query(raw(`lock ${ALL_TABLES.map(({ name }) => name).join(", ")} in exclusive mode`));
  for (const { name } of ALL_TABLES.filter((table) => table !== counters && table !== lastLeader)) {
    if ((await target.query(raw(`select 1 from ${name} limit 1`))).length === 0) continue;
    const fact = `That database is in use already (it holds ${name.replaceAll("_", " ")})`;
    throw new UserError(`${fact}, so nothing was copied. Copy into a new, empty one.`, "conflict");
  }
}

async function carryOnNumbering(target: Database): Promise<void> {
  for (const { name: table, fields } of ALL_TABLES) {
    for (const { name, column } of fields.filter(({ serial }) => serial)) {
      await target.query(
        raw(`select setval(pg_get_serial_sequence('${table}', '${name}'), max(${column})) from ${table}`),
      );
    }
  }
}

/** Copies everything in a home's SQLite files into an empty database, in one transaction. Resolves to how many rows. */
export async function copyToPostgres(home: string, databaseUrl: string): Promise<number> {
  requireState(home);
  const unlock = tryLock(join(home, HOME_FILES.lock));
  if (!unlock) {
    throw new UserError(
      `A scheduler or command is running on ${home}. Stop it first, so that the copy misses nothing.`,
      "conflict",
    );
  }
  const sources: Connection[] = [];
  try {
    return await inTransaction(databaseUrl, "", async (target) => {
      await claimEmpty(target);
      let rows = 0;
      for (const [name, tables] of [
        [HOME_FILES.state, STATE_TABLES],
        [HOME_FILES.logs, LOG_TABLES],
      ] as const) {
        const source = openFile(join(home, name), tables, "full");
        sources.push(source);
        // One snapshot: secrets and code are written without the lock.
        source.handle.exec("begin");
        rows += await copyTables(source, target, tables);
      }
      await carryOnNumbering(target);
      await target.query(raw(`analyze ${ALL_TABLES.map(({ name }) => name).join(", ")}`));
      return rows;
    });
  } finally {
    for (const source of sources) source.handle.close();
    unlock();
  }
}

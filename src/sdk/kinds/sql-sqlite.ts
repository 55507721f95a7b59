import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { narrow } from "../templates/operators.ts";
import type { SqlRow } from "./sql.ts";
import type { SqlSession } from "./sql-session.ts";

/** Parallel tasks take turns at one file. */
const BUSY_TIMEOUT_MS = 300_000;

function cell(value: unknown): unknown {
  if (typeof value === "bigint") return narrow(value);
  return value instanceof Buffer ? new Uint8Array(value) : value;
}

/** It blocks its thread and asks for no signal, so a stop ends its process, which rolls it back. */
export function openSqlite(path: string): SqlSession {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS }).defaultSafeIntegers();
  return {
    // A transaction that reads first and writes later would fail at once if another had written in between.
    begin: async (writes) => void database.exec(writes ? "BEGIN IMMEDIATE" : "BEGIN"),
    async run({ parts, parameters }) {
      const statement = database.prepare<unknown[], SqlRow>(parts.join(" ? "));
      if (!statement.reader) return { rows: [], count: statement.run(parameters).changes };
      const rows = statement.all(parameters);
      for (const row of rows) for (const name in row) row[name] = cell(row[name]);
      return { rows, count: rows.length };
    },
    close: async () => void database.close(),
  };
}

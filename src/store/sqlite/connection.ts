import Sqlite from "better-sqlite3";
import { UserError } from "../../model/errors.ts";
import type { Database, Write } from "../database.ts";
import { render, type Sql, type Statement } from "../sql.ts";
import type { Table } from "../table.ts";

/** Any other error is returned as it is. */
export function explainNoRoom(error: unknown, path: string): unknown {
  if (!(error instanceof Sqlite.SqliteError && /^SQLITE_(FULL|IOERR)/.test(error.code))) return error;
  return new UserError(`Cannot write to ${path}: ${error.message}. The disk may be full: make room on it.`, "conflict");
}

/** One SQLite connection, which prepares each statement once. */
export class Connection implements Database {
  readonly handle: Sqlite.Database;
  readonly #prepared = new Map<string | Table, Sqlite.Statement>();

  constructor(handle: Sqlite.Database) {
    this.handle = handle;
  }

  async query<Row>(statement: Sql): Promise<Row[]> {
    const { text, params } = render(statement, "sqlite");
    return this.#prepare(text).all(...params) as Row[];
  }

  async write(writes: (Write | Statement)[]): Promise<void> {
    // A transaction that starts by reading cannot wait for the write lock later: it fails at once.
    this.#prepare("begin immediate").run();
    try {
      for (const write of writes) this.#run(write);
      this.#prepare("commit").run();
    } catch (error) {
      if (this.handle.inTransaction) this.#prepare("rollback").run();
      throw explainNoRoom(error, this.handle.name);
    }
  }

  #run(write: Write | Statement): void {
    if (typeof write === "function") this.#run(render(write, "sqlite"));
    else if ("text" in write) this.#prepare(write.text).run(...write.params);
    else for (const record of write.records) this.#prepare(write.table).run(...write.table.encode(record));
  }

  /** A table stands for its upsert. */
  #prepare(source: string | Table): Sqlite.Statement {
    let statement = this.#prepared.get(source);
    if (!statement) {
      const text = typeof source === "string" ? source : source.upsertText(`values (${source.written.map(() => "?")})`);
      statement = this.handle.prepare(text);
      this.#prepared.set(source, statement);
    }
    return statement;
  }
}

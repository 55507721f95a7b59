import type { Hint, Store } from "../model/store.ts";
import type { Sql } from "./sql.ts";
import type { Table } from "./table.ts";

export interface Upsert {
  table: Table;
  records: readonly object[];
}

export type Write = Sql | Upsert;

/**
 * A transaction is a list of writes, handed over whole. None stays open across an `await`, so one SQLite
 * connection can serve a whole process, and on PostgreSQL each is one round trip.
 */
export interface Database {
  /** One statement, which may also be a write with `returning`. Alias columns in quotes: `as "runKey"`. */
  query<Row>(statement: Sql): Promise<Row[]>;
  /** In order, all or nothing. */
  write(writes: Write[]): Promise<void>;
}

export type Reader = Pick<Database, "query">;

/** All that differs between the databases. */
export interface Backend extends Pick<Store, "tryLead" | "leader" | "onHint" | "close"> {
  db: Database;
  /** Where log chunks are. */
  logDb: Database;
  /** For reads that may be slow, where `db` would make the engine wait for them. */
  searchDb?: Reader;
  /** A write that only the leader may make. The hint is given if it succeeds. */
  commit(writes: Write[], hint?: Hint): Promise<void>;
  hint(hint: Hint): void;
}

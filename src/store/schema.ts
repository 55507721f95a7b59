import { UserError } from "../model/errors.ts";
import type { Dialect } from "./sql.ts";
import type { Table } from "./table.ts";
import * as tables from "./tables.ts";

export const SCHEMA_VERSION = 1;

export const LOG_TABLES: Table[] = [tables.logChunks];

/** Whatever tables.ts exports is created, and copied by `db copy`. */
export const STATE_TABLES: Table[] = Object.values<Table>(tables).filter((table) => !LOG_TABLES.includes(table));

/** The statements that bring a database from the version `found` (0 when new) to this release's. */
export function migration(found: number, held: Table[], dialect: Dialect, place: string): string[] {
  if (found > SCHEMA_VERSION) {
    throw new UserError(
      `${place} was written by a newer release of Millrace: its schema version is ${found}, and this release knows up to ${SCHEMA_VERSION}. ` +
        "Nothing was changed. Upgrade Millrace, or restore a backup that this release made.",
      "conflict",
    );
  }
  return found === 0 ? held.flatMap((table) => table.definition(dialect)) : [];
}

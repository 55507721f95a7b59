import type { ClientBase } from "pg";
import { messageOf, UserError } from "../../model/errors.ts";
import { LOG_TABLES, migration, SCHEMA_VERSION, STATE_TABLES } from "../schema.ts";
import { FENCE_FUNCTION } from "./leadership.ts";
import type { ConnectionPool } from "./pool.ts";

/** The first with `idle_session_timeout`, which takes the lock from a frozen leader. */
const OLDEST_RELEASE = 14;
/** "mill" and "race", as numbers. */
const MIGRATION_LOCK = "1835625580, 1918985061";

async function due(client: ClientBase, place: string): Promise<string[]> {
  const { rows } = await client.query(`select current_setting('server_version_num')::int / 10000 as release,
    current_setting('server_encoding') as encoding,
    exists (select from pg_tables where tablename = 'millrace_schema' and schemaname = current_schema()) as created`);
  const { release, encoding, created } = rows[0];
  if (release < OLDEST_RELEASE) {
    throw new UserError(`${place} is release ${release}, and Millrace needs ${OLDEST_RELEASE} or later.`, "conflict");
  }
  if (encoding !== "UTF8") {
    const wayOut = "Create one with: createdb --encoding=UTF8 --template=template0";
    throw new UserError(`${place} has the encoding ${encoding}, which cannot hold all text. ${wayOut}`, "conflict");
  }
  const found = created ? (await client.query("select version from millrace_schema")).rows[0].version : 0;
  const statements = migration(found, [...STATE_TABLES, ...LOG_TABLES], "postgres", place);
  if (found > 0) return statements;
  return [...statements, FENCE_FUNCTION, `create table millrace_schema as select ${SCHEMA_VERSION} as version`];
}

export async function migrate(pool: ConnectionPool, place: string): Promise<void> {
  const client = await pool.take();
  try {
    if ((await due(client, place)).length > 0) {
      await client.query(`begin; select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
      // Asked again under the lock: another process may have been first.
      await client.query([...(await due(client, place)), "commit"].join(";")).catch((error) => {
        const wayOut = "Give Millrace a database or schema of its own, in which its user may create tables.";
        throw new UserError(`Cannot create the tables in ${place}: ${messageOf(error)}. ${wayOut}`, "conflict");
      });
    }
    client.release();
  } catch (error) {
    client.release(true);
    throw error;
  }
}

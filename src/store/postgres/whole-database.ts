import type { Database } from "../database.ts";
import { migrate } from "./migrate.ts";
import { ConnectionPool, databaseOn } from "./pool.ts";
import { serverAt } from "./server.ts";

const WITHOUT_TIMEOUTS = "set statement_timeout = 0; set idle_in_transaction_session_timeout = 0";

/** One long transaction on a connection of its own, for a copy in or out. `mode` follows `begin`. */
export async function inTransaction<T>(
  databaseUrl: string,
  mode: string,
  work: (db: Database) => Promise<T>,
): Promise<T> {
  const server = await serverAt(databaseUrl);
  const pool = new ConnectionPool(server, 1, WITHOUT_TIMEOUTS);
  await migrate(pool, server.place);
  const client = await pool.take();
  try {
    await client.query(`begin ${mode}`);
    const result = await work(databaseOn(client));
    await client.query("commit");
    return result;
  } finally {
    // Said aloud, so that its locks are free by the time that we return.
    await client.query("rollback").catch(() => {});
    client.release(true);
    await pool.close();
  }
}

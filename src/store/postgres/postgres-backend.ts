import { DeposedError } from "../../model/store.ts";
import type { Backend } from "../database.ts";
import { raw } from "../sql.ts";
import { currentLeader, Term } from "./leadership.ts";
import { migrate } from "./migrate.ts";
import { notifications, notify } from "./notifications.ts";
import { ConnectionPool } from "./pool.ts";
import { serverAt } from "./server.ts";

/** A leader keeps two of them. */
const CONNECTIONS = 8;
const SEARCH_CONNECTIONS = 4;
/** Each statement is written for an index, and a plan that was made while a table was empty would scan it. */
const PLANNING = "set enable_seqscan = off; set enable_mergejoin = off; set enable_hashjoin = off";
/** As on SQLite, a log's last lines need not outlive a power cut. */
const WITHOUT_FLUSH = raw("select set_config('synchronous_commit', 'off', true)");

export async function postgresBackend(databaseUrl: string, leaderTimeoutMs: number): Promise<Backend> {
  const server = await serverAt(databaseUrl);
  const db = new ConnectionPool(server, CONNECTIONS, PLANNING);
  // Its own connections, which may scan, so that slow searches leave the engine all of its own.
  const searchDb = new ConnectionPool(server, SEARCH_CONNECTIONS, "set jit = off");
  const hints = notifications(server);
  let term: Term | undefined;
  await migrate(db, server.place);

  return {
    db,
    searchDb,
    logDb: { query: (statement) => db.query(statement), write: (writes) => db.write([WITHOUT_FLUSH, ...writes]) },
    async commit(writes, hint) {
      if (!term) throw new DeposedError("This process has not taken the lock.");
      await term.commit(hint ? [...writes, notify(hint)] : writes);
    },
    // Listeners also poll, so a failure only delays.
    hint: (hint) => void db.write([notify(hint)]).catch(() => {}),
    onHint: hints.onHint,
    async tryLead(leader) {
      const begun = await Term.begin(db, leader, leaderTimeoutMs);
      term = begun ?? term;
      return begun;
    },
    leader: () => currentLeader(db),
    async close() {
      hints.close();
      await term?.release();
      await Promise.all([db.close(), searchDb.close()]);
    },
  };
}

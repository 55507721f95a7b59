import { setTimeout as delay } from "node:timers/promises";
import type * as Pg from "pg";
import type { Database, Write } from "../database.ts";
import { render, type Sql } from "../sql.ts";
import { cannotConnect, isOutage, type Server } from "./server.ts";
import { transact } from "./transaction.ts";

/** How long a request waits for a server that was there before: enough for a restart. */
const OUTAGE_WAIT_MS = 10_000;
const RETRY_MS = 100;

/** What our statements rely on, whatever the server's defaults are. */
const SESSION = `set default_transaction_isolation = 'read committed'; set extra_float_digits = 3; set jit = off;
  select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'`;

/** Statements on one connection. */
export function databaseOn(client: Pg.ClientBase): Database {
  return {
    async query<Row>(statement: Sql): Promise<Row[]> {
      const { text, params } = render(statement, "postgres");
      return (await client.query(text, params)).rows;
    },
    write: (writes) => transact(client, writes),
  };
}

/** Connections that are made when needed, and made again when they break. */
export class ConnectionPool implements Database {
  readonly #server: Server;
  readonly #pool: Pg.Pool;
  readonly #writing = new Set<Promise<void>>();
  #reached = false;
  #closing = false;

  /** `setup` is run on each new connection. */
  constructor(server: Server, size: number, setup: string) {
    this.#server = server;
    this.#pool = new server.Pool({
      Client: server.Client,
      max: size,
      allowExitOnIdle: true,
      onConnect: (client) => client.query(`${SESSION}; ${setup}`),
    });
    // An idle connection broke, and the pool has dropped it.
    this.#pool.on("error", () => {});
  }

  /** The caller releases it. */
  async take(): Promise<Pg.PoolClient> {
    const giveUpAt = performance.now() + (this.#reached ? OUTAGE_WAIT_MS : 0);
    for (;;) {
      try {
        const client = await this.#pool.connect();
        this.#reached = true;
        return client;
      } catch (error) {
        if (this.#closing || !isOutage(error) || performance.now() >= giveUpAt)
          throw cannotConnect(this.#server, error);
        await delay(RETRY_MS);
      }
    }
  }

  async query<Row>(statement: Sql): Promise<Row[]> {
    // Only a read may be repeated: a write may have been made without our hearing of it.
    const isRead = (): boolean => !/\breturning\b/.test(render(statement, "postgres").text);
    // Each idle connection may turn out to be broken.
    for (let retries = this.#pool.totalCount + 1; ; retries--) {
      try {
        return await this.#use((db) => db.query<Row>(statement));
      } catch (error) {
        if (retries === 0 || !isOutage(error) || !isRead()) throw error;
      }
    }
  }

  write(writes: Write[]): Promise<void> {
    const written = this.#use((db) => db.write(writes)).finally(() => this.#writing.delete(written));
    this.#writing.add(written);
    return written;
  }

  /** Lets the writes finish that nobody waits for, such as a last hint. */
  async close(): Promise<void> {
    this.#closing = true;
    await Promise.allSettled(this.#writing);
    if (!this.#pool.ending) await this.#pool.end();
  }

  async #use<T>(work: (db: Database) => Promise<T>): Promise<T> {
    const client = await this.take();
    try {
      const result = await work(databaseOn(client));
      client.release();
      return result;
    } catch (error) {
      client.release(isOutage(error));
      throw error;
    }
  }
}

import { randomUUID } from "node:crypto";
import type { DatabaseError, PoolClient } from "pg";
import { messageOf } from "../../model/errors.ts";
import { DeposedError, type Leader, type Leadership } from "../../model/store.ts";
import type { Database, Write } from "../database.ts";
import { raw, sql } from "../sql.ts";
import { lastLeader } from "../tables.ts";
import { type ConnectionPool, databaseOn } from "./pool.ts";
import { isOutage } from "./server.ts";
import { transact } from "./transaction.ts";

/** Named after one of our tables, so that installations in two schemas of a database have their own locks. */
const LOCK_SPACE = "'last_leader'::regclass::oid";
/** Held by the leader's session. */
const LEAD_LOCK = 1;
/** Held by each commit, and while the token changes. */
const WRITE_LOCK = 2;
const DEPOSED = "MR001";

export const TRY_LEAD_FOR_TRANSACTION = `pg_try_advisory_xact_lock(${LOCK_SPACE}::int, ${LEAD_LOCK})`;

/** Begins each commit. The token is read after the lock is had, so it cannot change until the commit ends. */
export const FENCE_FUNCTION = `create or replace function millrace_fence(mine text) returns void language plpgsql as $$ begin
    perform pg_advisory_xact_lock(${LOCK_SPACE}::int, ${WRITE_LOCK});
    if not exists (select from last_leader where id = 1 and token = mine) then
      raise 'another process leads now' using errcode = '${DEPOSED}';
    end if;
  end $$`;

function holderOf(lock: number): string {
  return `select pid from pg_locks where locktype = 'advisory' and granted and classid = ${LOCK_SPACE} and objid = ${lock}
    and database = (select oid from pg_database where datname = current_database())`;
}

/** A token starts with the session that took the lock, so a former leader is never reported. */
export async function currentLeader(db: Database): Promise<Leader | undefined> {
  return (await lastLeader.first(db, raw(`where split_part(token, ' ', 1)::int in (${holderOf(LEAD_LOCK)})`)))?.leader;
}

/**
 * One spell as leader. The lock has a connection to itself, which the server ends once it has been silent for the
 * timeout. Commits go by another, so a long one does not silence it.
 */
export class Term implements Leadership {
  readonly lost: Promise<void>;
  readonly #lock: PoolClient;
  readonly #writer: PoolClient;
  readonly #token: string;
  #lose = (): void => {};
  #endedBecause: string | undefined;
  #timers: NodeJS.Timeout[] = [];
  #lastCommit: Promise<unknown> = Promise.resolve();

  private constructor(lock: PoolClient, writer: PoolClient, token: string) {
    this.#lock = lock;
    this.#writer = writer;
    this.#token = token;
    this.lost = new Promise((resolve) => {
      this.#lose = resolve;
    });
    for (const client of [lock, writer]) client.on("error", (error) => this.#fail(messageOf(error)));
  }

  static async begin(pool: ConnectionPool, leader: Leader, timeoutMs: number): Promise<Term | undefined> {
    const lock = await pool.take();
    let writer: PoolClient | undefined;
    try {
      // One statement, so that there is no moment to freeze in with the lock and without the timeout.
      const [taken] = await databaseOn(lock).query<{ pid: number }>(
        sql`select pg_backend_pid() as pid, set_config('idle_session_timeout', ${String(Math.ceil(timeoutMs))}, false)
          where ${raw(`pg_try_advisory_lock(${LOCK_SPACE}::int, ${LEAD_LOCK})`)}`,
      );
      if (!taken) return void lock.release();
      writer = await pool.take();
      const token = `${taken.pid} ${randomUUID()}`;
      await transact(writer, [
        raw("select set_config('idle_session_timeout', '0', false)"),
        sql`select set_config('lock_timeout', ${String(Math.ceil(timeoutMs))}, true)`,
        // The last leader may have frozen halfway through sending a commit.
        raw(`select pg_terminate_backend(pid) from (${holderOf(WRITE_LOCK)}) as stale`),
        raw(`select pg_advisory_xact_lock(${LOCK_SPACE}::int, ${WRITE_LOCK})`),
        lastLeader.upsert([{ id: 1, leader, token }]),
      ]);
      await lock.query("select");
      const term = new Term(lock, writer, token);
      term.#keepAlive(timeoutMs);
      return term;
    } catch (error) {
      lock.release(true);
      writer?.release(true);
      throw error;
    }
  }

  commit(writes: Write[]): Promise<void> {
    const done = this.#lastCommit.then(() => this.#send(writes));
    this.#lastCommit = done.catch(() => {});
    return done;
  }

  async release(): Promise<void> {
    // Ending the session would free the lock too, but only some time after we had returned.
    const unlock = (): Promise<unknown> => this.#lock.query("select pg_advisory_unlock_all()").catch(() => {});
    if (this.#endedBecause === undefined) await Promise.race([unlock(), this.lost]);
    this.#end("it gave the lock up");
  }

  async #send(writes: Write[]): Promise<void> {
    try {
      if (this.#endedBecause === undefined) {
        return await transact(this.#writer, [sql`select millrace_fence(${this.#token})`, ...writes]);
      }
    } catch (error) {
      if ((error as DatabaseError).code !== DEPOSED && !isOutage(error)) throw error;
      // After a break, the commit may yet be made. Only a new term's token settles that.
      this.#fail(messageOf(error));
    }
    throw new DeposedError(`This process no longer leads: ${this.#endedBecause}`);
  }

  /** Gives up before the server would, so that a leader that is cut off stops its tries before another starts them. */
  #keepAlive(timeoutMs: number): void {
    const giveUp = setTimeout(
      () => this.#fail("it was out of touch for most of MILLRACE_LEADER_TIMEOUT"),
      timeoutMs * 0.8,
    );
    const ping = setTimeout(() => {
      this.#lock.query("select").then(
        () => this.#timers.map((timer) => timer.refresh()),
        (error) => this.#fail(messageOf(error)),
      );
    }, timeoutMs / 10);
    this.#timers = [giveUp.unref(), ping.unref()];
  }

  #fail(reason: string): void {
    if (this.#endedBecause === undefined) this.#lose();
    this.#end(reason);
  }

  #end(reason: string): void {
    if (this.#endedBecause !== undefined) return;
    this.#endedBecause = reason;
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
    this.#lock.release(true);
    this.#writer.release(true);
  }
}

import { DAY_MS } from "../../model/time/duration.ts";
import type { TidyOptions } from "../../model/upkeep.ts";
import type { Backend, Database } from "../database.ts";
import { removeLogs } from "../log-store.ts";
import { oneOf, raw, type Sql, sql } from "../sql.ts";
import { counters } from "../tables.ts";
import { pause, removeInSteps } from "./steps.ts";

/** For this long, sending a command's id again gets its first reply. */
const KEEP_REPLIES_MS = 7 * DAY_MS;
/** Code is stored a little before anything points at it, and an engine may start a run on code just replaced. */
const KEEP_UNUSED_MS = DAY_MS;
const RUNS_PER_STEP = 5000;
const LOGS_PER_STEP = 200;

/** Runs have no index by version: it would cost each commit more than this walk costs a few times a day. */
async function versionsOfRuns(db: Database, signal?: AbortSignal): Promise<Set<string>> {
  const used = new Set<string>();
  for (let after = 0; ; await pause(signal)) {
    const rows = await db.query<{ version: string; last: number }>(
      sql`select version, max(key) as last from
        (select key, version from runs where key > ${after} order by key limit ${raw(String(RUNS_PER_STEP))}) as page
        group by version`,
    );
    if (rows.length === 0) return used;
    for (const { version, last } of rows) {
      used.add(version);
      after = Math.max(after, last);
    }
  }
}

/** Removes what was found unused a while ago and still is, and marks what is newly so. */
function sweep(table: string, unused: Sql, now: number): Sql[] {
  return [
    sql`update ${raw(table)} set unused_since = null where unused_since is not null and not (${unused})`,
    sql`delete from ${raw(table)} where unused_since <= ${now - KEEP_UNUSED_MS}`,
    sql`update ${raw(table)} set unused_since = ${now} where unused_since is null and ${unused}`,
  ];
}

async function removeUnusedCode(db: Database, { now, signal }: TidyOptions): Promise<void> {
  const old = await db.query<{ id: string }>(sql`select id from versions where id not in (select version from dags)`);
  const used = old.length > 0 ? await versionsOfRuns(db, signal) : new Set();
  const unused = old.map(({ id }) => id).filter((id) => !used.has(id));
  const bundlesInUse = sql`select bundle from versions
    union all select bundle from files where bundle is not null
    union all select bundle from callbacks where state = 'pending'`;
  await db.write([
    ...sweep("versions", sql`${oneOf("id", unused)} and id not in (select version from dags)`, now),
    ...sweep("bundles", sql`hash not in (${bundlesInUse})`, now),
  ]);
}

async function removeOldLogs({ db, logDb }: Backend, { now, logRetentionMs, signal }: TidyOptions): Promise<void> {
  const cutoff = now - (logRetentionMs ?? Infinity);
  for (let after = 0; ; await pause(signal)) {
    // Hops from one run to the next in the index, where `distinct` would read every chunk's entry.
    const logged = await logDb.query<{ key: number }>(sql`with recursive logged (key) as (
        select min(run_key) from log_chunks where run_key > ${after}
        union all
        select (select min(run_key) from log_chunks where run_key > key) from logged where key is not null
      )
      select key from logged where key is not null limit ${raw(String(LOGS_PER_STEP))}`);
    const keys = logged.map(({ key }) => key);
    if (keys.length === 0) return;
    const fresh = await db.query<{ key: number }>(
      sql`select key from runs where ${oneOf("key", keys)} and (end_date is null or end_date > ${cutoff})`,
    );
    const staying = new Set(fresh.map(({ key }) => key));
    if (staying.size < keys.length) await logDb.write([removeLogs(keys.filter((key) => !staying.has(key)))]);
    after = Math.max(...keys);
  }
}

export async function tidy(backend: Backend, options: TidyOptions): Promise<void> {
  const { db } = backend;
  const { now, restMs = 0, signal } = options;
  const last = await counters.first(db, sql`where name = 'tidied_at'`);
  // A time in the future is from a clock that was wrong.
  if (last && Math.abs(now - last.value) < restMs) return;
  const answered = sql`reply is not null and at < ${now - KEEP_REPLIES_MS}`;
  await removeInSteps(db, { table: "commands", column: '"position"', condition: answered }, signal);
  await removeUnusedCode(db, options);
  await removeOldLogs(backend, options);
  await db.write([counters.upsert([{ name: "tidied_at", value: Math.floor(now) }])]);
}

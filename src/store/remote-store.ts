import { randomInt } from "node:crypto";
import type { RemoteChange, RemoteStore, TryProgress } from "../model/remote.ts";
import type { TryOutcome } from "../model/tries.ts";
import type { Backend, Write } from "./database.ts";
import { oneOf, raw, type Sql, sql } from "./sql.ts";
import { remoteTries, workers } from "./tables.ts";

const CLAIM_HINT_MS = 50;
const NEVER_STARTED = endingOf({ kind: "stopped", started: false });

function endingOf(outcome: TryOutcome): string {
  return JSON.stringify({ outcome });
}

/** The tries are lost only if the worker's row is gone, and a heartbeat that races this waits for that row. */
function removeWorker(id: string, condition: Sql, reason: string): Sql[] {
  return [
    sql`delete from workers where id = ${id} and ${condition}`,
    sql`update remote_tries set ending = ${endingOf({ kind: "lost", reason })}
      where worker_id = ${id} and ending is null and not exists (select 1 from workers where id = ${id})`,
  ];
}

function writesOf(changes: RemoteChange[]): Write[] {
  const sent = [];
  const updates: Sql[] = [];
  const forgotten: string[] = [];
  for (const change of changes) {
    if (change.kind === "send") {
      sent.push({ ...change.delivery, ...change });
    } else if (change.kind === "stop") {
      updates.push(sql`update remote_tries
        set stop = ${change.reason}, ending = case when worker_id is null then ${NEVER_STARTED} end
        where token = ${change.token} and ending is null`);
    } else if (change.kind === "settle") {
      updates.push(sql`update remote_tries set ending = ${endingOf(change.result.outcome)}
        where token = ${change.result.token} and ending is null and (worker_id is null or worker_name = ${change.deadWorker ?? null})`);
    } else if (change.kind === "bury") {
      updates.push(...removeWorker(change.workerId, sql`beats = ${change.beats}`, change.reason));
    } else {
      forgotten.push(change.token);
    }
  }
  if (forgotten.length > 0) updates.push(sql`delete from remote_tries where ${oneOf("token", forgotten)}`);
  return [remoteTries.upsert(sent), ...updates];
}

export function remoteStore(backend: Backend): RemoteStore {
  const { db, hint } = backend;
  let quiet = true;
  let owed = false;
  /** Under load, the hints of results carry the news of claims too, so these need not double them. */
  function hintClaims(): void {
    owed = !quiet;
    if (owed) return;
    quiet = false;
    hint("results");
    setTimeout(() => {
      quiet = true;
      if (owed) hintClaims();
    }, CLAIM_HINT_MS).unref();
  }

  return {
    async installation() {
      const [row] = await db.query<{ value: number }>(
        sql`insert into counters (name, value) values ('installation', ${randomInt(2 ** 47)})
          on conflict (name) do update set value = counters.value returning value`,
      );
      return Number(row?.value).toString(36);
    },
    async change(changes) {
      await backend.commit(writesOf(changes));
      if (changes.some(({ kind }) => kind === "stop")) hint("stops");
    },
    async progress(tokens) {
      const rows = await db.query<Omit<TryProgress, "result"> & { ending: string | null }>(
        sql`select token, worker_name as worker, ending from remote_tries where ${oneOf("token", tokens)}`,
      );
      return rows.map(({ token, worker, ending }) => ({
        token,
        worker,
        result: ending === null ? null : { ...JSON.parse(ending), token },
      }));
    },
    async tries(executor) {
      const rows = await db.query<{
        token: string;
        delivery: string | null;
        workerId: string | null;
        current: string | null;
      }>(
        sql`select r.token, case when worker_id is null and ending is null then delivery end as delivery,
          case when ending is null then worker_id end as "workerId", i.token as "current"
          from remote_tries as r left join instances as i using (run_key, task_id, map_index) where executor = ${executor}`,
      );
      return rows.map(({ delivery, current, ...row }) => ({
        ...row,
        delivery: JSON.parse(delivery ?? "null"),
        wanted: current === row.token,
      }));
    },
    workers: () => workers.read(db, raw("order by name, id")),

    async claim({ id, name }, tokens) {
      const rows = await db.query<{ request: string }>(
        sql`update remote_tries set worker_id = ${id}, worker_name = ${name}
          where ${oneOf("token", tokens)} and coalesce(worker_id, ${id}) = ${id} and ending is null returning request`,
      );
      if (rows.length > 0) hintClaims();
      return rows.map(({ request }) => JSON.parse(request));
    },
    async finish(workerId, results) {
      await db.write(
        results.map(
          ({ token, ...ending }) => sql`update remote_tries set ending = ${JSON.stringify(ending)}
            where token = ${token} and worker_id = ${workerId} and ending is null`,
        ),
      );
      hint("results");
    },
    beat: (worker) => db.write([workers.upsert([worker])]),
    held: (workerId) =>
      db.query(sql`select token, stop from remote_tries where worker_id = ${workerId} and ending is null`),
    leave: (workerId, reason) => db.write(removeWorker(workerId, raw("1 = 1"), reason)),
  };
}

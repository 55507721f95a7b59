import { createHash } from "node:crypto";
import type { InstanceKey } from "../model/runs.ts";
import type { OnceStore } from "../model/store.ts";
import type { Database } from "./database.ts";
import { ofInstance } from "./instance-store.ts";
import { oneOf, sql } from "./sql.ts";
import { onceResults } from "./tables.ts";

function digestOf(key: string): string {
  return createHash("sha256").update(key, "utf16le").digest("base64url");
}

export function onceStore(db: Database): OnceStore {
  return {
    async get(instance, key) {
      return (await onceResults.first(db, sql`where ${ofInstance(instance)} and digest = ${digestOf(key)}`))?.result;
    },
    put: (instance, key, result) =>
      db.write([onceResults.upsert([{ ...instance, digest: digestOf(key), key, result }])]),
    async list(runKeys) {
      const rows = await db.query<InstanceKey & { key: string }>(
        sql`select run_key as "runKey", task_id as "taskId", map_index as "mapIndex", key from once_results
          where ${oneOf("run_key", runKeys)} order by run_key, task_id, map_index, key`,
      );
      return rows.map((row) => ({ ...row, key: JSON.parse(row.key) }));
    },
  };
}

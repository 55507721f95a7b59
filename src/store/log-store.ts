import type { TryKey } from "../model/runs.ts";
import type { LogStore } from "../model/store.ts";
import type { Database } from "./database.ts";
import { ofInstance } from "./instance-store.ts";
import { oneOf, type Sql, sql } from "./sql.ts";
import { logChunks } from "./tables.ts";

const CHUNK_BYTES = 64 * 1024;

interface Batch {
  byTry: Map<string, { key: TryKey; parts: Uint8Array[] }>;
  stored: Promise<void>;
}

function ofTry(key: TryKey): Sql {
  return sql`${ofInstance(key)} and try_number = ${key.tryNumber}`;
}

/** Cuts between characters, so that a page of a log can be shown by itself. */
function* chunksOf(bytes: Buffer, chunkBytes: number): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; ) {
    let end = start + chunkBytes;
    for (let more = 3; more > 0 && ((bytes[end] ?? 0) & 0xc0) === 0x80; more--) end++;
    // A copy: sending a view to another thread would clone all that it is a view of.
    yield new Uint8Array(bytes.subarray(start, end));
    start = end;
  }
}

/** The database works out each position, so a try's log can go on in another process. */
function appendWrites(key: TryKey, bytes: Buffer, keepBytes: number): Sql[] {
  const written = sql`(select coalesce(max(ends_at), 0) from log_chunks where ${ofTry(key)})`;
  const inserts = Array.from(
    chunksOf(bytes, Math.min(CHUNK_BYTES, keepBytes)),
    (chunk) => sql`insert into log_chunks (run_key, task_id, map_index, try_number, ends_at, size, bytes) values
      (${key.runKey}, ${key.taskId}, ${key.mapIndex}, ${key.tryNumber}, ${written} + ${chunk.length}, ${chunk.length}, ${chunk})`,
  );
  const dropMiddle = sql`delete from log_chunks where ${ofTry(key)}
    and ends_at > ${keepBytes} and ends_at - size >= ${keepBytes} and ends_at <= ${written} - ${keepBytes}`;
  return [...inserts, dropMiddle];
}

export function removeLogs(runKeys: number[]): Sql {
  return sql`delete from log_chunks where ${oneOf("run_key", runKeys)}`;
}

export function logStore(db: Database, keepBytes: number): LogStore {
  /** Gathers what arrives while the batch before it is being written. */
  let open: Batch | undefined;
  let settled: Promise<void> = Promise.resolve();

  function nextBatch(): Batch {
    const byTry: Batch["byTry"] = new Map();
    const stored = settled.then(() => {
      open = undefined;
      return db.write(
        [...byTry.values()].flatMap(({ key, parts }) => appendWrites(key, Buffer.concat(parts), keepBytes)),
      );
    });
    // A failure is for those who appended to hear; the next batch goes ahead.
    settled = stored.catch(() => {});
    return { byTry, stored };
  }

  return {
    append({ runKey, taskId, mapIndex, tryNumber }, chunk) {
      open ??= nextBatch();
      const name = `${runKey} ${mapIndex} ${tryNumber} ${taskId}`;
      const entry = open.byTry.get(name);
      if (entry) entry.parts.push(chunk);
      else open.byTry.set(name, { key: { runKey, taskId, mapIndex, tryNumber }, parts: [chunk] });
      return open.stored;
    },
    async read(key, cursor, maxBytes) {
      const after = (position: number): Sql => sql`${ofTry(key)} and ends_at > ${position}`;
      const chunks = await logChunks.read(
        db,
        sql`where ${after(cursor)}
          and ends_at <= (select min(ends_at) from log_chunks where ${after(cursor)}) + ${Math.min(maxBytes, 2 ** 40)}
          order by ends_at`,
      );
      const parts: Uint8Array[] = [];
      let position = cursor;
      let total = 0;
      for (const { endsAt, size, bytes } of chunks) {
        if (total > 0 && total + size > maxBytes) break;
        const dropped = endsAt - size - position;
        if (dropped > 0)
          parts.push(Buffer.from(`\n[${dropped} bytes were dropped here: see MILLRACE_LOG_KEEP_BYTES]\n`));
        parts.push(dropped < 0 ? bytes.subarray(-dropped) : bytes);
        position = endsAt;
        total += size;
      }
      const later = await db.query(sql`select 1 from log_chunks where ${after(position)} limit 1`);
      return { bytes: Buffer.concat(parts), cursor: position, more: later.length > 0 };
    },
    flush: () => settled,
  };
}

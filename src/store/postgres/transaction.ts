import type { ClientBase, Connection, DatabaseError } from "pg";
import type { Upsert, Write } from "../database.ts";
import { type Param, render, type Statement, type Value } from "../sql.ts";
import type { Table } from "../table.ts";

/** Keeps each message far below PostgreSQL's 1 GB, and V8's longest string. */
const STATEMENT_BYTES = 16 * 1024 * 1024;

const DEADLOCK = "40P01";

/** By connection, the name of each statement that is prepared on it. Values are bound, so the texts are few. */
const preparedOn = new WeakMap<ClientBase, Map<string, string>>();
const upsertTexts = new WeakMap<Table, string>();

function hex(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("hex");
}

function element(value: Value): string | number {
  if (value === null) return "NULL";
  if (typeof value === "number") return value;
  return typeof value === "string" ? `"${value.replace(/["\\]/g, "\\$&")}"` : `\\\\x${hex(value)}`;
}

function wireValue(param: Param): string | Buffer | null {
  if (Array.isArray(param)) return `{${param.map(element).join(",")}}`;
  if (param instanceof Uint8Array) return Buffer.from(param.buffer, param.byteOffset, param.length);
  return param === null ? null : String(param);
}

function upsertText(table: Table): string {
  let text = upsertTexts.get(table);
  if (text === undefined) {
    const arrays = table.written.map(({ type }, index) => `$${index + 1}::${type.postgres}[]`);
    text = table.upsertText(`select * from unnest(${arrays.join(", ")})`);
    upsertTexts.set(table, text);
  }
  return text;
}

/** PostgreSQL refuses to write a row twice in one statement. */
function lastOfEachKey({ table, records }: Upsert): Value[][] {
  const rows = records.map((record) => table.encode(record));
  const places = table.key.map((field) => table.written.indexOf(field));
  if (rows.length < 2 || places.includes(-1)) return rows;
  return [...new Map(rows.map((row) => [places.map((place) => row[place]).join("\0"), row])).values()];
}

/** Any number of rows are one statement, with an array for each column. */
function upsertStatements(upsert: Upsert): Statement[] {
  const statements: Statement[] = [];
  let columns: Value[][] = [];
  let bytes = STATEMENT_BYTES;
  for (const row of lastOfEachKey(upsert)) {
    if (bytes >= STATEMENT_BYTES) {
      columns = row.map(() => []);
      statements.push({ text: upsertText(upsert.table), params: columns });
      bytes = 0;
    }
    row.forEach((value, place) => {
      columns[place]?.push(value);
      bytes += value === null || typeof value === "number" ? 8 : value.length;
    });
  }
  return statements;
}

/**
 * Sends all the writes at once, and then one Sync: PostgreSQL takes what comes before a Sync as one transaction, and
 * answers once. Only one may be in progress on a connection.
 */
async function send(client: ClientBase, writes: Write[]): Promise<void> {
  const statements = writes
    .flatMap((write) => (typeof write === "function" ? render(write, "postgres") : upsertStatements(write)))
    .map(({ text, params }) => ({ text, values: params.map(wireValue) }));
  const prepared = preparedOn.get(client) ?? new Map<string, string>();
  // Unknown until this succeeds: after an error, the server skips the rest.
  preparedOn.delete(client);

  function submit(connection: Connection): void {
    connection.stream.cork();
    for (const { text, values } of statements) {
      let name = prepared.get(text);
      if (name === undefined) {
        name = `millrace_${prepared.size}`;
        prepared.set(text, name);
        connection.close({ type: "S", name }, true);
        connection.parse({ name, text, types: [] }, true);
      }
      connection.bind({ statement: name, values }, true);
      connection.execute({}, true);
    }
    connection.sync();
    connection.stream.uncork();
  }

  await new Promise((resolve, reject) => {
    const ignore = (): void => {};
    const handlers = { handleDataRow: ignore, handleCommandComplete: ignore };
    client.query({ submit, ...handlers, handleError: reject, handleReadyForQuery: resolve });
  });
  preparedOn.set(client, prepared);
}

/** The loader and the engine may write the same DAGs in different orders. The loser was undone, so it goes again. */
export async function transact(client: ClientBase, writes: Write[]): Promise<void> {
  for (let retries = 3; ; retries--) {
    try {
      return await send(client, writes);
    } catch (error) {
      if ((error as DatabaseError).code !== DEADLOCK || retries === 0) throw error;
    }
  }
}

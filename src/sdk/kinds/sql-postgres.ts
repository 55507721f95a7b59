import { readFileSync } from "node:fs";
import type Pg from "pg";
import { messageOf } from "../../model/errors.ts";
import { withPackages } from "../../model/system/optional-package.ts";
import type { Connection, TaskContext } from "../context.ts";
import type { SqlStatement } from "../quoting/sql.ts";
import { narrow } from "../templates/operators.ts";
import type { SqlSession } from "./sql-session.ts";

const CONNECT_TIMEOUT_MS = 30_000;
const UNDETERMINED_TYPE = "42P18";

/** By type id. A date with no zone stays text, or it would move with the machine's; so do intervals and circles. */
const PARSERS: Record<number, (text: string) => unknown> = {
  17: (text) => new Uint8Array(Buffer.from(text.slice(2), "hex")),
  20: (text) => narrow(BigInt(text)),
  ...Object.fromEntries([718, 1082, 1114, 1115, 1182, 1186, 1187].map((type) => [type, String])),
};

/** libpq's modes. `prefer` and `require` encrypt, and only the `verify` ones check who answers. */
function tlsOf({ extra }: Connection, mode: string): Pg.ClientConfig["ssl"] {
  if (mode === "disable" || mode === "allow") return false;
  const [ca, cert, key] = [extra?.sslrootcert, extra?.sslcert, extra?.sslkey].map((path) =>
    typeof path === "string" && path !== "system" ? readFileSync(path) : undefined,
  );
  const rejectUnauthorized = !["prefer", "require"].includes(mode) || ca !== undefined;
  return { ca, cert, key, rejectUnauthorized, ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }) };
}

async function connect(
  connection: Connection,
  ctx: TaskContext,
  mode = String(connection.extra?.sslmode ?? "prefer"),
): Promise<Pg.Client> {
  const { default: pg } = await withPackages("A PostgreSQL connection", ["pg"], import("pg"));
  const { connId, host, port, login, password, schema, extra } = connection;
  const client = new pg.Client({
    ...{ host: host ?? undefined, port: port ?? undefined, database: schema ?? undefined },
    ...{ user: login ?? undefined, password: password ?? undefined, ssl: tlsOf(connection, mode) },
    options: typeof extra?.options === "string" ? extra.options : undefined,
    application_name: `millrace ${ctx.dagId}.${ctx.taskId}`,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    types: { getTypeParser: ((type: number) => PARSERS[type] ?? pg.types.getTypeParser(type)) as never },
  });
  // The query that is running, or the next, fails with the same error.
  client.on("error", () => {});
  try {
    await client.connect();
    return client;
  } catch (cause) {
    if (mode === "prefer" && /does not support SSL/.test(messageOf(cause))) return connect(connection, ctx, "disable");
    throw new Error(`Cannot connect to "${connId}"`, { cause });
  }
}

export async function openPostgres(connection: Connection, ctx: TaskContext): Promise<SqlSession> {
  const client = await connect(connection, ctx);
  client.on("notice", ({ severity, message }) => ctx.log.info(`${severity}: ${message}`));
  let inTransaction = false;
  let cancelling: Promise<unknown> | undefined;

  // The server does not notice a closed socket until its query ends.
  async function cancel(): Promise<void> {
    const other = await connect(connection, ctx);
    const { processID } = client as Pg.Client & { processID: number };
    await other.query("SELECT pg_cancel_backend($1)", [processID]).finally(() => other.end());
  }
  const onAbort = (): void => {
    cancelling = cancel().catch(() => client.end());
  };
  ctx.signal.addEventListener("abort", onAbort);

  /** A parameter takes its type from its place, as a quoted literal does. One that has none is text. */
  async function query(statement: SqlStatement, texts: number[]): Promise<Pg.QueryResult> {
    const { parts, parameters } = statement;
    const text = parts.reduce((before, part, at) => `${before} $${at}${texts.includes(at) ? "::text" : ""} ${part}`);
    try {
      return await client.query(text, parameters);
    } catch (error) {
      const { code, message } = error as Pg.DatabaseError;
      const at = code === UNDETERMINED_TYPE ? Number(/\$(\d+)/.exec(message)?.[1]) : Number.NaN;
      if (!(at <= parameters.length) || texts.includes(at)) throw error;
      if (inTransaction) await client.query("ROLLBACK TO millrace");
      return query(statement, [...texts, at]);
    }
  }

  return {
    async begin() {
      await client.query("BEGIN");
      inTransaction = true;
    },
    async run(statement) {
      ctx.signal.throwIfAborted();
      const guarded = inTransaction && statement.parameters.length > 0;
      if (guarded) await client.query("SAVEPOINT millrace");
      const { rows, rowCount } = await query(statement, []);
      if (guarded) await client.query("RELEASE millrace");
      return { rows, count: rowCount ?? 0 };
    },
    async close() {
      ctx.signal.removeEventListener("abort", onAbort);
      await Promise.all([client.end(), cancelling]);
    },
  };
}

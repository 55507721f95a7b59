import { resolve } from "node:path";
import { UserError } from "../../model/errors.ts";
import { lazy } from "../../model/system/lazy.ts";
import type { Connection } from "../context.ts";
import { FailTask } from "../endings.ts";
import type { SqlStatement } from "../quoting/sql.ts";
import { storable } from "../storable.ts";
import type { KindCall } from "../task-kind.ts";
import { renderer } from "../templates/renderer.ts";
import type { SqlOptions, SqlRow } from "./sql.ts";
import { plainStatement, type SqlSession } from "./sql-session.ts";

type Call = KindCall<string, SqlOptions>;

const sqlite = lazy(() => import("./sql-sqlite.ts"));
const postgres = lazy(() => import("./sql-postgres.ts"));

const BEGINS = /^(BEGIN(\s+(DEFERRED|IMMEDIATE))?(\s+(TRANSACTION|WORK))?|START\s+TRANSACTION)\s*;?\s*$/i;
const COMMITS = /^(COMMIT|END)\b/i;
const CONTROLS = /^(BEGIN|START|COMMIT|END|ABORT|ROLLBACK(?!(\s+\w+)?\s+TO\b))\b/i;

const startOf = (statement: SqlStatement | undefined): string => statement?.parts[0] ?? "";

/** A script that is wrapped in its own BEGIN and COMMIT means the same as ours. */
function inOneTransaction(statements: SqlStatement[]): SqlStatement[] {
  const wrapped = BEGINS.test(startOf(statements[0])) && COMMITS.test(startOf(statements.at(-1)));
  const inner = wrapped ? statements.slice(1, -1) : statements;
  const control = inner.map((statement) => CONTROLS.exec(startOf(statement))?.[0]).find(Boolean);
  if (control === undefined) return inner;
  throw new FailTask(
    `The statements run in one transaction, which ${control} would break. Remove it, or set autocommit.`,
  );
}

/** A connection to an SQLite file gives its path. */
function targetOf(connection: Connection): Connection | string {
  const { connId, connType, host, schema } = connection;
  if (connType === "postgres") return connection;
  if (connType === "sqlite" && (host || schema)) return [host, schema].filter(Boolean).join("/");
  throw new UserError(
    `Connection "${connId}" must be of type postgres, or sqlite with a path. Its type is ${connType}.`,
  );
}

export async function renderSql(call: Call): Promise<{ target: Connection | string; statements: SqlStatement[] }> {
  const { connection, database = "", autocommit } = call.options;
  const render = renderer(call);
  const target = connection ? targetOf(await call.ctx.connection(connection)) : await render.text("database", database);
  const statements = await render.sql("sql", call.body, typeof target === "string" ? "sqlite" : "postgres");
  return { target, statements: autocommit ? statements : inOneTransaction(statements) };
}

async function runAll(session: SqlSession, statements: SqlStatement[], { ctx }: Call): Promise<SqlRow[]> {
  let last: SqlRow[] = [];
  for (const [index, statement] of statements.entries()) {
    const name = `Statement ${index + 1} of ${statements.length} (${/^\w*/.exec(startOf(statement))?.[0].toUpperCase()})`;
    const { rows, count } = await session.run(statement).catch((cause) => {
      const { detail, hint } = cause as { detail?: string; hint?: string };
      throw new Error([`${name} failed: ${cause.message}`, detail, hint].filter(Boolean).join(". "), { cause });
    });
    ctx.log.info(`${name}: ${count} ${count === 1 ? "row" : "rows"}`);
    last = rows;
  }
  return last;
}

export async function runSql(call: Call): Promise<SqlRow[]> {
  const { target, statements } = await renderSql(call);
  const session =
    typeof target === "string"
      ? (await sqlite()).openSqlite(resolve(call.dagsFolder, target))
      : await (await postgres()).openPostgres(target, call.ctx);
  try {
    if (call.options.autocommit) return await runAll(session, statements, call);
    await session.begin(statements.some((statement) => !/^SELECT\b/i.test(startOf(statement))));
    const rows = await runAll(session, statements, call);
    // An output that cannot be kept fails the task, which must then have changed nothing.
    storable(rows, "the last statement's result", call);
    await session.run(plainStatement("COMMIT"));
    return rows;
  } finally {
    await session.close();
  }
}

import { lazy } from "../../model/system/lazy.ts";
import { carryFile } from "../carried-files.ts";
import { taskKind } from "../task-kind.ts";

/** The options of `sql`. It needs one of `connection` and `database`. */
export interface SqlOptions {
  /** A connection of type `postgres` or `sqlite`. */
  connection?: string;
  /** The path of an SQLite file, from the DAG folder. It is a template, and the file is made if it is missing. */
  database?: string;
  /** Commit each statement by itself, for those that cannot run in a transaction, such as `VACUUM`. */
  autocommit?: boolean;
}

/** A row, by column name. */
export type SqlRow = Record<string, unknown>;

const client = lazy(() => import("./sql-client.ts"));

function sqlIn(path: string): string {
  const { text } = carryFile(path);
  if (text.trim() === "") throw new Error(`${path} is empty.`);
  if (/[\0\uFFFD]/.test(text)) throw new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

export const sqlKind = taskKind<string, SqlOptions, SqlRow[]>({
  name: "sql",
  options: (z) => ({
    connection: z.string().min(1).optional(),
    database: z.string().min(1).optional(),
    autocommit: z.boolean().optional(),
  }),
  body: (z) => z.string("SQL statements, or the path of a .sql file").min(1),
  declare: (body) => (typeof body === "string" && /^[^\n;'{]+\.sql$/i.test(body.trim()) ? sqlIn(body.trim()) : body),
  templates(sql, { connection, database }) {
    if ((connection === undefined) === (database === undefined)) {
      throw new Error("it needs one database. Give a connection, or the path of an SQLite file as database.");
    }
    return { sql, ...(database !== undefined && { database }) };
  },
  render: async (call) => (await client()).renderSql(call),
  run: async (call) => (await client()).runSql(call),
});

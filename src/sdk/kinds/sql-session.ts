import type { SqlStatement } from "../quoting/sql.ts";
import type { SqlRow } from "./sql.ts";

/** One connection to a user's database. Closing it rolls back what was not committed. */
export interface SqlSession {
  /** `writes` is false when every statement only reads. */
  begin(writes: boolean): Promise<void>;
  /** `count` is how many rows it returned or changed. */
  run(statement: SqlStatement): Promise<{ rows: SqlRow[]; count: number }>;
  close(): Promise<void>;
}

export const plainStatement = (text: string): SqlStatement => ({ parts: [text], parameters: [] });

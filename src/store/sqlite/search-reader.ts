// The thread that answers people's searches, so that a slow one never holds up the engine.
import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { messageOf } from "../../model/errors.ts";
import type { Statement } from "../sql.ts";

export type SearchAnswer = { rows: unknown[] } | { failure: string };

const handle = new Sqlite(workerData, { readonly: true });

// Null asks it to end. No statement is kept: a search's text varies with its filters.
parentPort?.on("message", (statement: Statement | null) => {
  if (statement === null) {
    handle.close();
    parentPort?.close();
    return;
  }
  let answer: SearchAnswer;
  try {
    answer = { rows: handle.prepare(statement.text).all(...statement.params) };
  } catch (error) {
    answer = { failure: messageOf(error) };
  }
  parentPort?.postMessage(answer);
});

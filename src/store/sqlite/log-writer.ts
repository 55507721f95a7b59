// The thread that writes logs, so that a task that floods its log never holds up the engine.
import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../model/errors.ts";
import { LOG_TABLES } from "../schema.ts";
import type { Statement } from "../sql.ts";
import { openFile } from "./open-file.ts";

const connection = openFile(workerData, LOG_TABLES, "normal");

// Null asks it to end. Each batch is answered with null, or with why it failed.
parentPort?.on("message", async (batch: Statement[] | null) => {
  if (batch) {
    parentPort?.postMessage(await connection.write(batch).then(() => null, messageOf));
  } else {
    connection.handle.close();
    parentPort?.close();
  }
});

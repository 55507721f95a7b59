import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Database } from "../database.ts";
import { LOG_TABLES } from "../schema.ts";
import { render, type Sql } from "../sql.ts";
import type { Connection } from "./connection.ts";
import { openFile } from "./open-file.ts";

/** The logs' own database: read here, and written by another thread. Each is started on first use. */
export class LogFile implements Database {
  readonly #path: string;
  #reader: Connection | undefined;
  #writer: Worker | undefined;
  /** Answers come in the order of the batches. */
  readonly #waiting: ((failure: string | null) => void)[] = [];

  constructor(path: string) {
    this.#path = path;
  }

  get reader(): Connection {
    this.#reader ??= openFile(this.#path, LOG_TABLES, "normal");
    return this.#reader;
  }

  async query<Row>(statement: Sql): Promise<Row[]> {
    return this.reader.query(statement);
  }

  write(writes: Sql[]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#writer ??= this.#startWriter();
      this.#writer.postMessage(writes.map((write) => render(write, "sqlite")));
      this.#writer.ref();
      this.#waiting.push((failure) => (failure === null ? resolve() : reject(new Error(failure))));
    });
  }

  async close(): Promise<void> {
    this.#reader?.handle.close();
    const writer = this.#writer;
    if (!writer) return;
    this.#writer = undefined;
    writer.ref();
    writer.postMessage(null);
    await once(writer, "exit");
  }

  #startWriter(): Worker {
    const entry = createRequire(import.meta.url).resolve("#log-writer");
    const writer = new Worker(entry, { workerData: this.#path, execArgv: [] });
    writer.on("message", (failure: string | null) => {
      this.#waiting.shift()?.(failure);
      if (this.#waiting.length === 0) this.#writer?.unref();
    });
    writer.on("error", (error) => {
      this.#writer = undefined;
      for (const answer of this.#waiting.splice(0)) answer(error.message);
    });
    return writer;
  }
}

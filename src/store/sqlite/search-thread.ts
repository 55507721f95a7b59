import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Reader } from "../database.ts";
import { render, type Sql } from "../sql.ts";
import type { SearchAnswer } from "./search-reader.ts";

/** The thread and its page cache are given back when nobody is looking. */
const IDLE_MS = 120_000;

interface Thread {
  worker: Worker;
  /** Answers come in the order of the questions. */
  waiting: ((answer: SearchAnswer) => void)[];
  idle: NodeJS.Timeout;
  exited: Promise<void>;
}

/** Reads the state's file on another thread, which starts on first use. */
export class SearchThread implements Reader {
  readonly #path: string;
  #thread: Thread | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  query<Row>(statement: Sql): Promise<Row[]> {
    return new Promise((resolve, reject) => {
      this.#thread ??= this.#start();
      const { worker, waiting, idle } = this.#thread;
      worker.postMessage(render(statement, "sqlite"));
      worker.ref();
      idle.refresh();
      waiting.push((answer) =>
        "rows" in answer
          ? resolve(answer.rows as Row[])
          : reject(new Error(`Cannot read ${this.#path}: ${answer.failure}`)),
      );
    });
  }

  /** What has been asked is still answered. */
  async close(): Promise<void> {
    const thread = this.#thread;
    if (!thread) return;
    this.#thread = undefined;
    clearTimeout(thread.idle);
    thread.worker.ref();
    thread.worker.postMessage(null);
    await thread.exited;
  }

  #start(): Thread {
    const entry = createRequire(import.meta.url).resolve("#search-reader");
    const worker = new Worker(entry, { workerData: this.#path, execArgv: [] });
    const waiting: Thread["waiting"] = [];
    worker.on("message", (answer: SearchAnswer) => {
      waiting.shift()?.(answer);
      if (waiting.length === 0 && this.#thread?.worker === worker) worker.unref();
    });
    worker.on("error", (error) => {
      if (this.#thread?.worker === worker) void this.close();
      for (const answer of waiting.splice(0)) answer({ failure: error.message });
    });
    const exited = new Promise<void>((resolve) => worker.once("exit", () => resolve()));
    return { worker, waiting, exited, idle: setTimeout(() => void this.close(), IDLE_MS).unref() };
  }
}

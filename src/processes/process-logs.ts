import { messageOf } from "../model/errors.ts";
import type { TryKey } from "../model/runs.ts";
import type { SecretMasker } from "../model/text/secret-masker.ts";
import { LogWriter } from "./log-writer.ts";
import type { PoolSettings } from "./pool-options.ts";

/** A process is not read while this much of its output waits for the store. */
const MAX_UNSTORED_BYTES = 1024 * 1024;

/** A store that is slower than this is failing, and then a result is worth more than its log. */
const LONGEST_WAIT_MS = 2000;

export type LogSettings = Pick<PoolSettings, "logs" | "onTrouble">;

/** Sends each byte that one process prints to the log that it belongs in. */
export class ProcessLogs {
  readonly #settings: LogSettings;
  readonly #masker: SecretMasker;
  readonly #setPaused: (paused: boolean) => void;
  #key: TryKey | null = null;
  /** Made by the first byte, so that a silent try costs nothing. */
  #current: LogWriter | undefined;
  #late: LogWriter | undefined;
  /** The current job's latest chunk. Chunks are stored in order. */
  #storing: Promise<void> | undefined;
  #unstoredBytes = 0;
  #failing = false;

  constructor(settings: LogSettings, masker: SecretMasker, setPaused: (paused: boolean) => void = () => {}) {
    this.#settings = settings;
    this.#masker = masker;
    this.#setPaused = setPaused;
  }

  begin(key: TryKey | null): void {
    this.#key = key;
  }

  write(bytes: Buffer): void {
    if (this.#key === null) return;
    this.#current ??= this.#open(this.#key);
    this.#current.write(bytes);
  }

  /** For what a job's code prints after the job has ended. */
  writeLate(key: TryKey, text: string): void {
    if (!this.#late || JSON.stringify(this.#late.key) !== JSON.stringify(key)) {
      this.#late?.end();
      this.#late = this.#open(key);
    }
    this.#late.write(Buffer.from(text));
  }

  /** Ends the current job's log, which is at `key`. Calls `then` once it is stored, so that no result outlives its log. */
  end(key: TryKey | null, lastWords: string | undefined, then: () => void): void {
    if (key && lastWords) this.#current ??= this.#open(key);
    this.#current?.end(lastWords);
    this.#current = undefined;
    this.#key = null;
    const storing = this.#storing;
    this.#storing = undefined;
    if (storing === undefined) return void then();
    void new Promise((resolve) => {
      const timer = setTimeout(resolve, LONGEST_WAIT_MS);
      void storing.then(() => resolve(clearTimeout(timer)));
    }).then(then);
  }

  close(): void {
    this.#current?.end();
    this.#late?.end();
  }

  #open(key: TryKey): LogWriter {
    return new LogWriter(key, this.#masker, (logKey, chunk) => {
      this.#storing = this.#store(logKey, chunk);
    });
  }

  async #store(key: TryKey, chunk: Buffer): Promise<void> {
    const { length } = chunk;
    this.#unstoredBytes += length;
    if (this.#unstoredBytes > MAX_UNSTORED_BYTES) this.#setPaused(true);
    try {
      await this.#settings.logs.append(key, chunk);
      this.#failing = false;
    } catch (error) {
      if (!this.#failing) this.#settings.onTrouble?.(`Part of a task's log could not be stored: ${messageOf(error)}`);
      this.#failing = true;
    }
    this.#unstoredBytes -= length;
    if (this.#unstoredBytes <= MAX_UNSTORED_BYTES) this.#setPaused(false);
  }
}

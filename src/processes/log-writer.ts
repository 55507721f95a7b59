import type { TryKey } from "../model/runs.ts";
import type { SecretMasker } from "../model/text/secret-masker.ts";

/** A follower sees a line this soon. */
const FLUSH_AFTER_MS = 75;
const FLUSH_AT_BYTES = 128 * 1024;
const NEWLINE = 10;

/** Gathers one try's output into few, masked chunks. */
export class LogWriter {
  readonly key: TryKey;
  readonly #masker: SecretMasker;
  readonly #store: (key: TryKey, chunk: Buffer) => void;
  #pending: Buffer[] = [];
  #pendingBytes = 0;
  #inMidLine = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(key: TryKey, masker: SecretMasker, store: (key: TryKey, chunk: Buffer) => void) {
    const { runKey, taskId, mapIndex, tryNumber } = key;
    this.key = { runKey, taskId, mapIndex, tryNumber };
    this.#masker = masker;
    this.#store = store;
  }

  write(bytes: Buffer): void {
    this.#pending.push(bytes);
    this.#pendingBytes += bytes.length;
    this.#inMidLine = bytes.at(-1) !== NEWLINE;
    if (this.#pendingBytes >= FLUSH_AT_BYTES) this.#flush(true);
    else this.#timer ??= setTimeout(() => this.#flush(true), FLUSH_AFTER_MS);
  }

  /** Stores what is left, and then `lastWords` on lines of their own. */
  end(lastWords?: string): void {
    if (lastWords) this.#pending.push(Buffer.from(`${this.#inMidLine ? "\n" : ""}${lastWords}\n`));
    this.#flush(false);
  }

  #flush(more: boolean): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { masked, held } = this.#masker.maskStream(Buffer.concat(this.#pending), more);
    this.#pending = [held];
    this.#pendingBytes = 0;
    if (masked.length > 0) this.#store(this.key, masked);
  }
}

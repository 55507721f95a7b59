import { FRAME, type RunnerMessage } from "../model/runner-messages.ts";

const NEWLINE = 10;
const LAST = FRAME.last.charCodeAt(0);

export interface StreamListener {
  output(bytes: Buffer): void;
  message(message: RunnerMessage): void;
}

/** Parts a task process's one output stream into its messages and what user code printed, keeping their order. */
export class FrameReader {
  readonly #marker: Buffer;
  readonly #listener: StreamListener;
  /** The start of a frame, or of what may be one, at the end of the last chunk. */
  #held: Buffer | undefined;
  #pieces: Buffer[] = [];

  /** The marker's first character occurs in it only once. */
  constructor(marker: string, listener: StreamListener) {
    this.#marker = Buffer.from(marker);
    this.#listener = listener;
  }

  push(chunk: Buffer): void {
    const bytes = this.#held ? Buffer.concat([this.#held, chunk]) : chunk;
    this.#held = undefined;
    let from = 0;
    while (from < bytes.length) {
      const found = bytes.indexOf(this.#marker, from);
      const start = found === -1 ? this.#partialMarkerAt(bytes, from) : found;
      if (start > from) this.#listener.output(bytes.subarray(from, start));
      const end = found === -1 ? -1 : bytes.indexOf(NEWLINE, start);
      if (end === -1) {
        if (start < bytes.length) this.#held = bytes.subarray(start);
        return;
      }
      this.#readFrame(bytes, start + this.#marker.length, end);
      from = end + 1;
    }
  }

  #partialMarkerAt(bytes: Buffer, from: number): number {
    const tailFrom = Math.max(from, bytes.length - this.#marker.length + 1);
    const at = bytes.subarray(tailFrom).lastIndexOf(this.#marker.readUint8(0));
    if (at === -1) return bytes.length;
    const tail = bytes.subarray(tailFrom + at);
    return tail.equals(this.#marker.subarray(0, tail.length)) ? tailFrom + at : bytes.length;
  }

  #readFrame(bytes: Buffer, flagAt: number, end: number): void {
    if (bytes[flagAt] === LAST && this.#pieces.length === 0) {
      this.#listener.message(JSON.parse(bytes.toString("utf8", flagAt + 1, end)));
      return;
    }
    this.#pieces.push(bytes.subarray(flagAt + 1, end));
    if (bytes[flagAt] === LAST) this.#listener.message(JSON.parse(Buffer.concat(this.#pieces.splice(0)).toString()));
  }
}

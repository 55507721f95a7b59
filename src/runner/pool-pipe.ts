import { writeSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { errorCode } from "../model/errors.ts";
import { FRAME, type PoolMessage, REQUEST_FD, type RunnerMessage } from "../model/runner-messages.ts";
import { signalGroup } from "../model/system/process-table.ts";

const STDOUT_FD = 1;
const NEWLINE = 10;
const READ_BYTES = 64 * 1024;
/** The most bytes that one UTF-16 unit becomes. */
const WIDEST_CHARACTER = 3;

/** The pool may be gone before it has heard of them. */
const detachedGroups = new Set<number>();

/** Returns only when all is written, so that an exit or a kill loses nothing, and a full pipe slows the writer. */
export function writeOutput(bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(STDOUT_FD, bytes, written);
    } catch (error) {
      // Any child that shares the pipe can make it non-blocking for us too.
      if (errorCode(error) !== "EAGAIN") leave();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** The pool is gone, so nothing that runs here has anyone to answer to. */
function leave(): void {
  for (const group of [...detachedGroups, process.pid]) signalGroup(group, "SIGKILL");
}

/** A task process's connection to its pool. */
export class PoolPipe {
  readonly #socket: Socket;
  #marker = "";
  #pieces: Buffer[] = [];

  constructor(hear: (message: PoolMessage) => void) {
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    const callback = (length: number): boolean => {
      this.#read(buffer.subarray(0, length), hear);
      return true;
    };
    // `onread` skips the stream machinery, which would cost more than a quick task does.
    const options = { fd: REQUEST_FD, readable: true, writable: false, onread: { buffer, callback } };
    this.#socket = new Socket(options as SocketConstructorOpts);
    this.#socket.on("end", leave).on("error", leave);
  }

  send(message: RunnerMessage): void {
    const json = JSON.stringify(message);
    const room = FRAME.maxBytes - this.#marker.length - FRAME.last.length - 1;
    if (json.length * WIDEST_CHARACTER <= room) {
      writeOutput(Buffer.from(`${this.#marker}${FRAME.last}${json}\n`));
      return;
    }
    const bytes = Buffer.from(json);
    for (let from = 0; from < bytes.length; from += room) {
      const head = Buffer.from(this.#marker + (from + room < bytes.length ? FRAME.more : FRAME.last));
      writeOutput(Buffer.concat([head, bytes.subarray(from, from + room), Buffer.of(NEWLINE)]));
    }
  }

  /** Tells of a detached child, or of its end. */
  sendGroup(id: number, alive: boolean): void {
    detachedGroups[alive ? "add" : "delete"](id);
    this.send({ type: "group", id, alive });
  }

  /** Whether the pipe by itself keeps the process alive. */
  hold(held: boolean): void {
    if (held) this.#socket.ref();
    else this.#socket.unref();
  }

  #read(bytes: Buffer, hear: (message: PoolMessage) => void): void {
    for (let from = 0; from < bytes.length; ) {
      const end = bytes.indexOf(NEWLINE, from);
      if (end === -1) {
        this.#pieces.push(Buffer.from(bytes.subarray(from)));
        return;
      }
      const line =
        this.#pieces.length === 0
          ? bytes.toString("utf8", from, end)
          : Buffer.concat([...this.#pieces.splice(0), bytes.subarray(from, end)]).toString();
      const message: PoolMessage = JSON.parse(line);
      if (message.type === "setup") this.#marker = message.marker;
      hear(message);
      from = end + 1;
    }
  }
}

import { Writable } from "node:stream";

/**
 * Replaces `process.stdout` and `process.stderr`, and with them `console`, by streams that write at once.
 * `broken` is called if user code ends one, which leaves it useless to the next try.
 */
export function captureOutput(write: (bytes: Buffer) => void, broken: () => void): void {
  for (const [name, fd] of [
    ["stdout", 1],
    ["stderr", 2],
  ] as const) {
    const stream = new Writable({
      write(bytes: Buffer, _encoding, done) {
        write(bytes);
        done();
      },
      final(done) {
        broken();
        done();
      },
      destroy(error, done) {
        broken();
        done(error);
      },
    });
    // With an `fd`, it can be given to a child as its `stdio`.
    Object.defineProperty(process, name, { configurable: true, value: Object.assign(stream, { fd }) });
  }
}

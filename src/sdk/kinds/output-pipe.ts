import { execFileSync } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

// Node's own pipes are sockets, on which Linux fails `echo oops > /dev/stderr` and `tee /dev/stdout`. These are real.

/** Names a file without opening it for reading or writing. */
const O_PATH = 0o10000000;

/** Pipes that no process has open. Making one takes a process, so each is used again. */
const idle: number[] = [];
let available = process.platform === "linux";

function makePipes(): void {
  const folder = mkdtempSync(join(tmpdir(), "millrace-"));
  try {
    const paths = ["out", "err"].map((name) => join(folder, name));
    execFileSync("mkfifo", ["-m", "600", ...paths], { stdio: "ignore" });
    idle.push(...paths.map((path) => openSync(path, O_PATH)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export interface OutputPipe {
  reader: Socket;
  /** For the child. Close it once that is spawned. */
  fd: number;
}

/** Undefined where Node's pipes will do, or must: an image may have no `mkfifo`, or no folder to write in. */
export function outputPipe(): OutputPipe | undefined {
  try {
    if (available && idle.length === 0) makePipes();
  } catch {
    available = false;
  }
  const pipe = idle.pop();
  if (pipe === undefined) return undefined;
  const path = `/proc/self/fd/${pipe}`;
  const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const fd = openSync(path, constants.O_WRONLY);
  const reader = new Socket({ fd: readFd, readable: true, writable: false });
  reader.on("close", () => (reader.readableEnded ? idle.push(pipe) : closeSync(pipe)));
  return { reader, fd };
}

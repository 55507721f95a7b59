import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { descendantsOf } from "../measure.ts";
import { ROOT } from "../project.ts";

/** Where peers are installed, and where their logs go. */
const PEERS_FOLDER = process.env.BENCH_PEERS ?? join(ROOT, "bench/.cache");

/** Runs `command` unless `name` is installed already, and gives its folder. */
export function installed(name: string, command: (folder: string) => [string, ...string[]]): string {
  const folder = join(PEERS_FOLDER, name);
  const [program, ...args] = command(folder);
  if (!existsSync(folder)) execFileSync(program, args, { stdio: ["ignore", 2, 2] });
  return folder;
}

export interface Peer {
  pid: number;
  /** From its start until it was ready. */
  startMs: number;
  ask(request: object): Promise<number>;
}

/** A peer is a process that prints `@0` when ready, and then `@` and a time for each line of JSON that it reads. */
export async function withPeer<T>(
  name: string,
  [program, ...args]: [string, ...string[]],
  use: (peer: Peer) => Promise<T>,
): Promise<T> {
  mkdirSync(PEERS_FOLDER, { recursive: true });
  const [cwd, logFile] = [mkdtempSync(join(tmpdir(), "millrace-peer-")), join(PEERS_FOLDER, `${name}.log`)];
  const log = openSync(logFile, "w");
  const started = performance.now();
  const child = spawn(program, args, { cwd, stdio: ["pipe", "pipe", log] });
  const closed = once(child, "exit");
  const lines = createInterface(child.stdout as NodeJS.ReadableStream)[Symbol.asyncIterator]();
  const answer = async (): Promise<number> => {
    const { done, value } = await lines.next();
    if (done) throw new Error(`${name} ended. See ${logFile}.`);
    return value.startsWith("@") ? Number(value.slice(1)) : answer();
  };
  const pid = child.pid as number;
  try {
    await answer();
    const ask = (request: object): Promise<number> => {
      child.stdin?.write(`${JSON.stringify(request)}\n`);
      return answer();
    };
    return await use({ pid, startMs: performance.now() - started, ask });
  } finally {
    for (const each of [...descendantsOf(pid), pid]) if (existsSync(`/proc/${each}`)) process.kill(each, "SIGKILL");
    await closed;
    closeSync(log);
    rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  }
}

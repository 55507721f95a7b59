import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const INSTALLED = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "millrace-servers/bin");

export function programPath(name: string): string | undefined {
  return [INSTALLED, ...(process.env.PATH ?? "").split(delimiter)].map((folder) => join(folder, name)).find(existsSync);
}

/** For `describe.skipIf`. In CI, a missing program is a failure. */
export function hasPrograms(...names: string[]): boolean {
  const missing = names.filter((name) => !programPath(name));
  if (missing.length === 0) return true;
  const message = `${missing.join(", ")} not installed (run .ci/install-servers)`;
  if (process.env.CI === "true") throw new Error(message);
  console.warn(`SKIPPING tests: ${message}.`);
  return false;
}

export interface ServerProcess {
  /** Resolves when it has printed this, and fails with all that it printed if it ends first. */
  says(text: string): Promise<void>;
  kill(): Promise<void>;
}

/** It ends with this process, however that ends. */
export function startServer(name: string, args: string[]): ServerProcess {
  const script = 'exec 3<&0; (read _ <&3; kill -KILL $$) >/dev/null 2>&1 & exec "$@" 3<&- 2>&1';
  const child = spawn("sh", ["-c", script, "sh", programPath(name)!, ...args], { env: { PATH: process.env.PATH } });
  const exited = once(child, "exit");
  let log = "";
  child.stdout.on("data", (chunk) => {
    log += chunk;
  });
  return {
    async says(text) {
      const failed = exited.then(() => Promise.reject(new Error(`${name} has ended:\n${log}`)));
      failed.catch(() => {});
      while (!log.includes(text)) await Promise.race([once(child.stdout, "data"), failed]);
    },
    async kill() {
      child.stdin.end();
      await exited;
    },
  };
}

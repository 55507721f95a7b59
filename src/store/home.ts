import { chmodSync, closeSync, existsSync, fsyncSync, mkdirSync, openSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, UserError } from "../model/errors.ts";

export const HOME_FILES = {
  state: "millrace.db",
  logs: "logs.db",
  lock: "engine.lock",
  hints: "hints",
  key: "secret.key",
  unfinished: "unfinished",
};

/** Never opens a file that exists: closing it would drop this process's SQLite locks on it. */
export function createPrivateFile(path: string, content = ""): void {
  try {
    writeFileSync(path, content, { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

export function flushToDisk(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function requireState(home: string): void {
  if (existsSync(join(home, HOME_FILES.state))) return;
  throw new UserError(`There is no database in ${home}. Go to your project, or name its home folder with --home.`);
}

/** Makes the home private and hides it from git. In a folder with other things in it, only our files are hidden. */
export function prepareHome(home: string): void {
  const created = mkdirSync(home, { recursive: true, mode: 0o700 }) !== undefined;
  const names = readdirSync(home);
  if (names.includes(".gitignore")) return;
  const ours = created || names.length === 0;
  if (ours && !created) keepPrivate(home);
  const patterns = ours ? ["*"] : [".gitignore", ...Object.values(HOME_FILES)].map((name) => `/${name}*`);
  createPrivateFile(join(home, ".gitignore"), `${patterns.join("\n")}\n`);
}

function keepPrivate(folder: string): void {
  try {
    chmodSync(folder, 0o700);
  } catch {
    // A mounted volume may belong to another user. The files in it are private all the same.
  }
}

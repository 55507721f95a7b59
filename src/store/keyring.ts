import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, linkSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { errorCode, UserError } from "../model/errors.ts";
import { flushToDisk, HOME_FILES, prepareHome } from "./home.ts";

const SHORTEST_KEY = 32;

/** Where the keys for variables and connections come from. */
export interface Keyring {
  /** For messages. */
  place: string;
  /** Newest first. Read afresh each time, since another process may have rotated. */
  keys(): string[];
  /** The newest key, made if there is none. */
  current(): string;
  /** The key to rotate to. It is safely stored before anything is encrypted with it. */
  next(): string;
}

export function randomKey(): string {
  return randomBytes(32).toString("base64url");
}

/** `setting` is one key, or during a rotation several with commas between them, the newest first. */
export function settingKeyring(setting: string): Keyring {
  const keys = (): string[] => {
    const all = setting.split(",").map((key) => key.trim());
    const short = all.find((key) => key.length < SHORTEST_KEY);
    if (short === undefined) return all;
    throw new UserError(
      `MILLRACE_SECRET_KEY holds a key of ${short.length} characters, and needs at least ${SHORTEST_KEY} random ones. ` +
        "A comma separates two keys. Make one with: openssl rand -base64 32",
    );
  };
  return {
    place: "MILLRACE_SECRET_KEY",
    keys,
    current: () => keys()[0] as string,
    next() {
      const [newest, older] = keys();
      if (newest && older) return newest;
      throw new UserError(
        "MILLRACE_SECRET_KEY holds one key, so there is none to rotate to. " +
          'Set it to "NEW,OLD" for every Millrace process, then run this again.',
      );
    },
  };
}

/** A key on each line, the newest last. Lines are only ever added, so no crash or race can lose a key. */
export function fileKeyring(home: string): Keyring {
  const path = join(home, HOME_FILES.key);
  const keys = (): string[] =>
    (existsSync(path) ? readFileSync(path, "utf8") : "")
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line.length >= SHORTEST_KEY)
      .reverse();

  function next(): string {
    prepareHome(home);
    const key = randomKey();
    appendFileSync(path, `\n${key}\n`, { mode: 0o600 });
    flushToDisk(path);
    flushToDisk(home);
    return key;
  }

  /** Linked into place whole, so that processes that race agree on one key. */
  function create(): void {
    prepareHome(home);
    const draft = `${path}.${randomBytes(8).toString("hex")}`;
    appendFileSync(draft, `${randomKey()}\n`, { mode: 0o600 });
    try {
      flushToDisk(draft);
      linkSync(draft, path);
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    } finally {
      rmSync(draft);
    }
    flushToDisk(home);
  }

  return {
    place: path,
    keys,
    next,
    current() {
      if (!existsSync(path)) create();
      return keys()[0] ?? next();
    },
  };
}

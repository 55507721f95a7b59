import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, posix } from "node:path";
import { LIMIT_SETTINGS, type Limits } from "../model/limits.ts";
import { diskText, pathIn } from "../sdk/disk-text.ts";
import { digest } from "./digest.ts";

/** The coarsest step of file times. An edit within one step of another may leave them as they were. */
const TIME_STEP_MS = 2000;
const CONFIG_FILES = ["tsconfig.json", "jsconfig.json", "package.json"];
const ENV_NAME = /\b[A-Z][A-Z\d_]+\b|(?<=\benv(?:\.|\["))\w+/g;

/** What the result of loading a file depended on. Paths are relative to the DAG folder, and a folder's ends in `/`. */
export interface Dependencies {
  /** What was read; null for a file that was looked for in vain. */
  texts: Record<string, string | null>;
  /** What matters without having been read. */
  paths: string[];
  packages: string[];
  code: string | null;
  failed: boolean;
}

export interface Fingerprint {
  /** Of Millrace's version, its limits and the project's own settings. */
  setup: string;
  /** Each path's stat, or null if that was too recent to trust, and the digest of its content. */
  inputs: Record<string, [stamp: string | null, content: string]>;
  /** The variables that the code may read, and the digest of their values. */
  env?: [names: string[], values: string];
  /** Files that own a DAG id that this one exports too. */
  rivals?: string[];
  /** Its code ran and failed, perhaps for a reason that no input shows. From this time on it may be tried again. */
  retryAt?: number;
}

function memoized<T>(compute: (key: string) => T, known = new Map<string, T>()): (key: string) => T {
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}

const envDigest = (names: string[]): string => digest(names.map((name) => process.env[name]));

/** One look at the disk, in which each path is examined once. Make it before anything is read. */
export class DiskView {
  readonly #root: string;
  readonly #trustedBefore = Date.now() - TIME_STEP_MS;
  /** The DAG folder and each one above it. */
  readonly #project: string[] = [];
  readonly #setup: string;
  readonly #stamps = new Map<string, string | null>();

  constructor(root: string, limits: Limits) {
    this.#root = root;
    for (let folder = root, last = ""; folder !== last; last = folder, folder = dirname(folder)) {
      this.#project.push(pathIn(root, folder) || ".");
    }
    const { version } = createRequire(import.meta.url)("millrace/package.json") as { version: string };
    const configs = this.#project.flatMap(this.#configsIn).map((path) => [path, this.#content(path)]);
    this.#setup = digest([version, Object.keys(LIMIT_SETTINGS).map((name) => limits[name as keyof Limits]), configs]);
  }

  /** Empty for a path that cannot be seen. */
  readonly #stamp = memoized((path): string | null => {
    try {
      const stats = statSync(join(this.#root, path), { throwIfNoEntry: false });
      if (stats === undefined) return "";
      return stats.ctimeMs < this.#trustedBefore
        ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`
        : null;
    } catch {
      return "";
    }
  }, this.#stamps);

  /** Each path that was looked at, but for the absent ones far above the DAG folder. */
  examined(): string[] {
    return [...this.#stamps]
      .filter(([path, stamp]) => stamp !== "" || !path.startsWith("../../"))
      .map(([path]) => path);
  }

  readonly #text = (path: string): string | null => {
    try {
      return diskText(this.#root, path);
    } catch {
      // Loading is what reports a file that cannot be read.
      return null;
    }
  };

  readonly #content = memoized((path) => digest(this.#text(path)));

  /** The files in a folder that steer esbuild, and those that they extend. */
  readonly #configsIn = memoized((folder): string[] => {
    const paths = new Set(
      CONFIG_FILES.map((name) => posix.join(folder, name)).filter((path) => this.#stamp(path) !== ""),
    );
    for (const path of paths) {
      const extended = /"extends"\s*:\s*("[^"]*"|\[[^\]]*\])/.exec(this.#text(path) ?? "")?.[1] ?? "";
      for (const [, base = ""] of extended.matchAll(/"(\.[^"]*?)(?:\.json)?"/g)) {
        paths.add(posix.join(posix.dirname(path), `${base}.json`));
      }
    }
    return [...paths];
  });

  /** The configs from a folder up to, but not in, the DAG folder or one above it. */
  readonly #configsAbove = memoized((folder): string[] =>
    this.#project.includes(folder) ? [] : [...this.#configsIn(folder), ...this.#configsAbove(posix.dirname(folder))],
  );

  /** Where a package is, or each place where it could be. */
  readonly #manifestsOf = memoized((name): string[] => {
    const manifests = this.#project.map((folder) => posix.join(folder, "node_modules", name, "package.json"));
    const nearest = manifests.findIndex((path) => this.#stamp(path) !== "");
    return nearest < 0 ? manifests : manifests.slice(nearest, nearest + 1);
  });

  fingerprint({ texts, paths, packages, code, failed }: Dependencies): Fingerprint {
    const others = [
      ...paths,
      ...Object.keys(texts).flatMap((path) => this.#configsAbove(posix.dirname(path))),
      ...packages.flatMap(this.#manifestsOf),
      // It may be a package's own dependency that is missing.
      ...(failed && packages.length > 0 ? this.#project.map((folder) => `${folder}/node_modules/`) : []),
    ];
    const inputs: Fingerprint["inputs"] = {};
    for (const path of others) inputs[path] = [this.#stamp(path), this.#content(path)];
    // A file that vanished after it was read has no stamp to trust.
    for (const [path, text] of Object.entries(texts)) inputs[path] = [this.#stamp(path) || null, digest(text)];
    const names = code && /\benv\b/.test(code) ? [...new Set(code.match(ENV_NAME))] : [];
    return { setup: this.#setup, inputs, ...(names.length > 0 && { env: [names, envDigest(names)] }) };
  }

  /** `touched` means the same content under new stamps, which are written into `fingerprint`. */
  compare(fingerprint: Fingerprint, ignoreEnv: boolean): "same" | "touched" | "changed" {
    const { setup, inputs, env } = fingerprint;
    if (setup !== this.#setup || (env && !ignoreEnv && env[1] !== envDigest(env[0]))) return "changed";
    let verdict: "same" | "touched" = "same";
    for (const [path, input] of Object.entries(inputs)) {
      const stamp = this.#stamp(path);
      if (stamp !== null && stamp === input[0]) continue;
      if (this.#content(path) !== input[1]) return "changed";
      if (stamp === null) continue;
      input[0] = stamp;
      verdict = "touched";
    }
    return verdict;
  }
}

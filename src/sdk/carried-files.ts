import { realpathSync } from "node:fs";
import { posix, resolve } from "node:path";
import type { Bundle } from "../model/catalog.ts";
import { UserError } from "../model/errors.ts";
import type { LoadProblem } from "../model/spec.ts";
import { diskText, pathIn, UNDECODED } from "./disk-text.ts";
import { placeIn } from "./stack-frames.ts";

export interface CarriedFile {
  /** Relative to the DAG folder. */
  file: string;
  text: string;
}

export interface BundleInLoad extends Pick<Bundle, "file" | "sources" | "draft"> {
  dagsFolder: string;
  maxTasksPerDag?: number;
  reads: Record<string, string | null>;
  /** Of data files that gave no DAG. */
  problems: LoadProblem[];
}

// On the global object, since a package of DAG factories may bring its own copy of the SDK.
const IN_LOAD = Symbol.for("millrace.bundleInLoad");
const shared = globalThis as { [IN_LOAD]?: BundleInLoad };

/** The bundle whose top-level code is running. Undefined when a DAG file is imported directly, as by a test. */
export function bundleInLoad(): BundleInLoad | undefined {
  return shared[IN_LOAD];
}

/** Such a DAG will be refused, so no more of it is recorded. A stored bundle has passed, whatever the limit is now. */
export function isPastLimit({ tasks }: { tasks: unknown[] }): boolean {
  const bundle = bundleInLoad();
  return bundle?.draft === true && tasks.length > (bundle.maxTasksPerDag ?? Infinity);
}

export function setBundleInLoad(bundle: BundleInLoad | undefined): void {
  shared[IN_LOAD] = bundle;
}

/** A draft reads the disk and notes what it saw. A stored bundle has only what its draft read. */
function read(bundle: BundleInLoad, path: string): string | null {
  if (bundle.draft) {
    const text = diskText(bundle.dagsFolder, path);
    bundle.reads[path] = text;
    return text;
  }
  if (!path.endsWith("/")) return Object.hasOwn(bundle.sources, path) ? (bundle.sources[path] ?? null) : null;
  const prefix = path === "./" ? "" : path;
  const inside = Object.keys(bundle.sources).filter((file) => file.startsWith(prefix));
  const names = new Set(inside.map((file) => file.slice(prefix.length).split("/")[0]));
  return names.size === 0 ? null : [...names].sort().join("\n");
}

/** Where `path` may lie: beside the file that names it, beside the DAG file, or in the DAG folder. */
function candidatesOf(path: string): { bundle: BundleInLoad; paths: string[] } {
  const direct = { dagsFolder: process.cwd(), file: "", sources: {}, draft: true as const, reads: {}, problems: [] };
  const bundle = bundleInLoad() ?? direct;
  const caller = placeIn(new Error().stack ?? "", bundle.dagsFolder)?.file ?? bundle.file;
  const bases = new Set([posix.dirname(caller), posix.dirname(bundle.file), "."]);
  return { bundle, paths: [...bases].map((base) => pathIn(bundle.dagsFolder, resolve(bundle.dagsFolder, base, path))) };
}

/** Reads a file that a DAG is made from, and has it stored with the DAG's code. Call it while the DAG is declared. */
export function carryFile(path: string): CarriedFile {
  const { bundle, paths } = candidatesOf(path);
  for (const file of paths) {
    const text = read(bundle, file);
    if (text?.includes(UNDECODED)) throw new UserError(`${file} is not UTF-8. Save it as UTF-8.`);
    if (text !== null) return { file, text };
  }
  throw new UserError(`there is no file ${paths[0]}. Give its path from the folder of the file that names it.`);
}

const WILD = /[*?{]/;

/** A wildcard passes over the names that the DAG folder's own search does. */
function matcherOf(segment: string): (name: string) => boolean {
  const source = segment
    .replace(/[.+^$()|[\]\\]/g, "\\$&")
    .replace(/\*+/g, ".*")
    .replaceAll("?", ".")
    .replace(/\{([^}]*)\}/g, (_, choices: string) => `(${choices.replaceAll(",", "|")})`);
  const pattern = new RegExp(`^${source}$`);
  return (name) => pattern.test(name) && (/^[._]/.test(segment) || !/^[._]|^node_modules$/.test(name));
}

/** `carryFile` for each file that a pattern with `*`, `**`, `?` or `{a,b}` matches, in the order of their paths. */
export function carryFiles(pattern: string): CarriedFile[] {
  const segments = pattern.split("/");
  const wildAt = segments.findIndex((segment) => WILD.test(segment));
  if (wildAt < 0) return [carryFile(pattern)];
  const { bundle, paths } = candidatesOf(segments.slice(0, wildAt).join("/"));
  const found = new Map<string, string>();
  const visited = new Set<string>();

  function search(path: string, [segment, ...rest]: string[]): void {
    const text = read(bundle, segment === undefined ? path : `${path || "."}/`);
    if (text === null) return;
    if (segment === undefined) return void found.set(path, text);
    if (segment === "**") {
      // A link may lead back to a folder above it.
      const real = bundle.draft ? realpathSync(resolve(bundle.dagsFolder, path)) : path;
      if (visited.has(real)) return;
      visited.add(real);
      search(path, rest.length > 0 ? rest : ["*"]);
    }
    for (const name of text.split("\n").filter(Boolean).filter(matcherOf(segment))) {
      search(posix.join(path, name), segment === "**" ? [segment, ...rest] : rest);
    }
  }

  for (const folder of paths) if (found.size === 0) search(folder, segments.slice(wildAt));
  if (found.size === 0 && bundle.draft && paths.every((folder) => read(bundle, `${folder || "."}/`) === null)) {
    throw new UserError(`there is no folder ${paths[0]}. Give its path from the folder of the file that names it.`);
  }
  return [...found.keys()].sort().map((file) => ({ file, text: found.get(file) ?? "" }));
}

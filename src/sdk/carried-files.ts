import { posix, resolve } from "node:path";
import type { Bundle } from "../model/catalog.ts";
import { UserError } from "../model/errors.ts";
import { diskText, pathIn } from "./disk-text.ts";

export interface CarriedFile {
  /** Relative to the DAG folder. */
  file: string;
  text: string;
}

export interface BundleInLoad extends Pick<Bundle, "file" | "sources" | "draft"> {
  dagsFolder: string;
  reads: Record<string, string | null>;
}

// On the global object, since a package of DAG factories may bring its own copy of the SDK.
const IN_LOAD = Symbol.for("millrace.bundleInLoad");
const shared = globalThis as { [IN_LOAD]?: BundleInLoad };

/** The bundle whose top-level code is running. Undefined when a DAG file is imported directly, as by a test. */
export function bundleInLoad(): BundleInLoad | undefined {
  return shared[IN_LOAD];
}

export function setBundleInLoad(bundle: BundleInLoad | undefined): void {
  shared[IN_LOAD] = bundle;
}

function read(bundle: BundleInLoad, file: string): string | null {
  if (!bundle.draft) return Object.hasOwn(bundle.sources, file) ? (bundle.sources[file] ?? null) : null;
  const text = diskText(bundle.dagsFolder, file);
  bundle.reads[file] = text;
  return text;
}

/** Reads a file that a DAG is made from, and has it stored with the DAG's code. Call it while the DAG is declared. */
export function carryFile(path: string): CarriedFile {
  const bundle = bundleInLoad() ?? { dagsFolder: process.cwd(), file: "", sources: {}, draft: true, reads: {} };
  for (const base of [posix.dirname(bundle.file), "."]) {
    const file = pathIn(bundle.dagsFolder, resolve(bundle.dagsFolder, base, path));
    const text = read(bundle, file);
    if (text !== null) return { file, text };
  }
  throw new UserError(`there is no file "${path}". Give its path from the DAG file's folder.`);
}

import { randomUUID } from "node:crypto";
import { availableParallelism } from "node:os";
import type { Bundle } from "../model/catalog.ts";
import type { FileDescription, LoadProblem } from "../model/spec.ts";
import { type BundledFile, bundleFiles } from "./bundle-files.ts";
import { digest } from "./digest.ts";
import type { Dependencies } from "./fingerprint.ts";

/** esbuild's cost for each file grows with the size of its build, and each build has a cost of its own. */
const BATCH_FILES = 100;
/** The next file does not wait for one that takes this long, so files that hang do not take turns at it. */
const SLOW_MS = 1000;
const LONGEST_SOURCE_LINE = 500;

/** Runs a bundle in another process. */
export type Describe = (bundle: Bundle) => Promise<FileDescription>;

export interface FileLoad {
  file: string;
  /** Null when the file could not be bundled. */
  bundle: Bundle | null;
  description: FileDescription;
  dependencies: Dependencies;
  tookMs: number;
}

export function withSourceLines(problems: LoadProblem[], sources: Bundle["sources"]): LoadProblem[] {
  const linesOf = new Map<string, string[] | undefined>();
  return problems.map((problem) => {
    const { file, line } = problem.place;
    if (!linesOf.has(file)) linesOf.set(file, sources[file]?.split("\n"));
    const sourceLine = problem.sourceLine ?? (line === null ? undefined : linesOf.get(file)?.[line - 1]);
    return { ...problem, sourceLine: sourceLine?.slice(0, LONGEST_SOURCE_LINE) ?? null };
  });
}

async function loadBundled(bundled: BundledFile, describe: Describe): Promise<FileLoad> {
  const { file, code, packages, remedies } = bundled;
  const startedMs = performance.now();
  // A hash of its own, so that its code runs anew whatever a process remembers.
  const draft = { hash: randomUUID(), file, sources: bundled.sources, draft: true } as const;
  const { reads = {}, ...description }: FileDescription =
    code === null ? { dags: [], listeners: [], problems: bundled.problems } : await describe({ ...draft, code });
  const sources = { ...bundled.sources };
  for (const [path, text] of Object.entries(reads)) {
    if (text !== null && !path.endsWith("/")) sources[path] = text;
  }
  const failed = description.problems.length > 0;
  return {
    file,
    bundle: code === null ? null : { hash: digest([file, code, sources]), file, code, sources },
    description: { ...description, problems: withSourceLines(description.problems, sources) },
    dependencies: { texts: { ...reads, ...bundled.sources }, paths: [file, ...remedies], packages, code, failed },
    tookMs: performance.now() - startedMs,
  };
}

/** Describes a few files at a time, and keeps their order. */
async function loadBatch(batch: BundledFile[], describe: Describe): Promise<FileLoad[]> {
  const loads: Promise<FileLoad>[] = [];
  const queue = batch.values();
  const lanes = Array.from({ length: availableParallelism() }, async () => {
    for (const bundled of queue) {
      const load = loadBundled(bundled, describe);
      loads.push(load);
      let timer: NodeJS.Timeout | undefined;
      await new Promise((next) => {
        timer = setTimeout(next, SLOW_MS);
        load.then(next, next);
      });
      clearTimeout(timer);
    }
  });
  await Promise.all(lanes);
  return Promise.all(loads);
}

/** Loads files a batch at a time, so that memory does not grow with their number. The next is bundled meanwhile. */
export async function* loadFiles(root: string, files: string[], describe: Describe): AsyncGenerator<FileLoad[]> {
  const bundleFrom = (start: number): Promise<BundledFile[]> =>
    bundleFiles(root, files.slice(start, start + BATCH_FILES));
  let batch = await bundleFrom(0);
  for (let next = BATCH_FILES; batch.length > 0; next += BATCH_FILES) {
    const [loads, following] = await Promise.all([loadBatch(batch, describe), bundleFrom(next)]);
    batch = following;
    yield loads;
  }
}

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { DagVersion } from "../model/catalog.ts";
import { UserError } from "../model/errors.ts";
import { DEFAULT_LIMITS } from "../model/limits.ts";
import type { LoadProblem } from "../model/spec.ts";
import type { Store } from "../model/store.ts";
import { describeProblem } from "../operations/dags.ts";
import { checkTemplates } from "../runner/describe/check-templates.ts";
import { describeFile } from "../runner/describe-file.ts";
import { collect, type LoadedFile } from "../runner/loaded-file.ts";
import type { Listener } from "../sdk/callbacks.ts";
import { definitionOf } from "../sdk/definition.ts";
import { shown } from "../sdk/shown.ts";
import { openMemoryStore } from "../store/open-store.ts";

/** A DAG that is loaded in this process, and a store in memory whose catalog has it. */
export interface TestSubject {
  store: Store;
  loaded: LoadedFile;
  version: DagVersion;
}

function refuse(problems: LoadProblem[]): void {
  if (problems.length > 0) throw new UserError(`The DAG does not load:\n${problems.map(describeProblem).join("\n")}`);
}

/** For a file that a test cannot import, such as YAML. */
async function importFile(path: string): Promise<[exports: Record<string, unknown>, file: string, folder: string]> {
  if (!existsSync(path)) {
    throw new UserError(`There is no file ${shown(path)} in ${process.cwd()}. Give a DAG, or the path of its file.`);
  }
  const real = realpathSync(path);
  const [file, folder] = [basename(real), dirname(real)];
  const { bundleFiles } = await import("../loader/bundle-files.ts");
  const { importBundle } = await import("../runner/import-bundle.ts");
  const { code, sources = {}, problems = [] } = (await bundleFiles(folder, [file]))[0] ?? {};
  refuse(problems);
  const bundle = { hash: crypto.randomUUID(), file, code: code ?? "", sources, draft: true } as const;
  return [await importBundle(bundle, folder), file, folder];
}

/** Checks a DAG as the loader does. */
export async function subjectOf(dag: unknown, listeners: readonly Listener[]): Promise<TestSubject> {
  if (typeof dag !== "string" && definitionOf(dag)?.type !== "dag") {
    throw new UserError(`simulate takes what dag() returns, or the path of a DAG file, but got ${shown(dag)}.`);
  }
  if (listeners.some((one) => definitionOf(one)?.type !== "listener")) {
    throw new UserError("listeners: each must be what listener() returns.");
  }
  const [exports, file, folder] = typeof dag === "string" ? await importFile(dag) : [{ dag }, "the DAG", process.cwd()];
  // A test file may declare any number of other DAGs.
  const loaded = { ...collect({ ...exports, "given listeners": listeners }, file, folder), unexported: [] };
  const description = await checkTemplates(describeFile(loaded, DEFAULT_LIMITS), file);
  refuse(description.problems);
  const [spec, another] = description.dags;
  if (spec === undefined || another !== undefined) {
    throw new UserError(`${file} has ${description.dags.length} DAGs. Import the one to simulate, and pass that.`);
  }

  const store = await openMemoryStore();
  const { id: dagId, schedule, timezone, tags } = spec;
  const version = { id: dagId, bundle: file, spec };
  const listing = { dagId, file, version: version.id, schedule, timezone, tags, description: spec.description };
  await store.catalog.save({
    bundles: [{ hash: file, file, code: "", sources: {} }],
    versions: [version],
    files: [{ path: file, fingerprint: "", bundle: file, listeners: description.listeners, problems: [], loadedAt: 0 }],
    removedFiles: [],
    dags: [{ ...listing, stale: false, loadedAt: 0, paused: false }],
  });
  return { store, loaded, version };
}

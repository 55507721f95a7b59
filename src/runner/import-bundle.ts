import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { BUNDLE_HOST, type BundleHost, MAP_MARKER, YAML_DAG } from "../model/bundle-code.ts";
import type { Bundle } from "../model/catalog.ts";
import type { FileDescription } from "../model/spec.ts";
import { type BundleInLoad, setBundleInLoad } from "../sdk/carried-files.ts";
import { loadFailure } from "../sdk/definition.ts";
import { evaluateAt, type Namespace, packagesFor } from "./bundle-packages.ts";
import { debuggerMap, mapStacks } from "./bundle-stacks.ts";

const reads = new WeakMap<Bundle, BundleInLoad["reads"]>();

/** What a draft read from the disk while it was imported, even if the import failed. */
export function readsOf(bundle: Bundle): FileDescription["reads"] {
  return reads.get(bundle);
}

async function evaluate(bundle: Bundle, dagsFolder: string, forDebugger: boolean): Promise<Namespace> {
  if (YAML_DAG.test(bundle.file)) {
    const { yamlDag } = await import("../sdk/yaml/yaml-dag.ts");
    return { default: yamlDag({ file: bundle.file, text: bundle.sources[bundle.file] ?? "" }) };
  }
  const entry = join(dagsFolder, bundle.file);
  const packages = packagesFor(entry, await import("../sdk/index.ts"));
  const exports: Namespace = {};
  const host: BundleHost = {
    link: packages.link,
    import: packages.import,
    export: (values) => Object.assign(exports, values),
    exportCommonJs: (value) =>
      Object.assign(exports, Object.getPrototypeOf(value ?? 0) === Object.prototype ? value : { default: value }),
    meta(file) {
      const filename = join(dagsFolder, file);
      return { filename, dirname: dirname(filename), url: pathToFileURL(filename).href };
    },
  };
  const mapAt = bundle.code.lastIndexOf(MAP_MARKER);
  const map = bundle.code.slice(mapAt + MAP_MARKER.length);
  const script = mapStacks(bundle.hash, map, dagsFolder) + (forDebugger ? debuggerMap(map, dagsFolder) : "");
  const source = `async (${BUNDLE_HOST}, require) => {\n${bundle.code.slice(0, mapAt)}\n}\n//# sourceURL=${script}`;
  const run = evaluateAt(entry, source) as (host: BundleHost, require: NodeJS.Require) => Promise<void>;
  await run(host, packages.require);
  return exports;
}

/** Runs a bundle's top-level code, anew on each call, and gives its exports. Import one bundle at a time. */
export async function importBundle(
  bundle: Bundle,
  dagsFolder: string,
  { forDebugger = false, maxTasksPerDag = Infinity } = {},
): Promise<Namespace> {
  const inLoad: BundleInLoad = { ...bundle, dagsFolder, maxTasksPerDag, reads: {}, problems: [] };
  reads.set(bundle, inLoad.reads);
  setBundleInLoad(inLoad);
  try {
    const exports = await evaluate(bundle, dagsFolder, forDebugger);
    return { ...exports, "data file problems": inLoad.problems.map(loadFailure) };
  } finally {
    setBundleInLoad(undefined);
  }
}

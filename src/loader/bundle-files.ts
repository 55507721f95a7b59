import { isBuiltin } from "node:module";
import { basename, posix } from "node:path";
import type { Message } from "esbuild";
import { YAML_DAG } from "../model/bundle-code.ts";
import type { Bundle } from "../model/catalog.ts";
import { messageOf } from "../model/errors.ts";
import type { LoadProblem } from "../model/spec.ts";
import { groupBy } from "../model/system/group-by.ts";
import { diskText } from "../sdk/disk-text.ts";
import { functionBody } from "./function-body.ts";
import { type Built, metaPrefix, runEsbuild } from "./run-esbuild.ts";

const MOST_PROBLEMS = 10;

/** A file as esbuild left it: `code` is null when it has problems. */
export interface BundledFile extends Pick<Bundle, "file" | "sources"> {
  code: string | null;
  problems: LoadProblem[];
  /** The packages that it imports. */
  packages: string[];
  /** Other paths whose change could mend it. */
  remedies: string[];
}

interface Fault {
  problem: LoadProblem;
  remedies: string[];
}

function faultOf({ text, location, notes }: Message, file: string, texts: Map<string, string>): Fault {
  const source = texts.get(file) ?? "";
  const place: LoadProblem["place"] = { file, line: null, column: null };
  if (location?.file === file) {
    // esbuild counts bytes.
    const before = Buffer.from(location.lineText).subarray(0, location.column).toString().length;
    place.line = location.line;
    place.column = before + 1 - (location.line === 1 ? metaPrefix(file, source).length : 0);
  }
  const suggestion = notes.find((note) => note.text.startsWith("Did you mean"))?.text ?? "";
  const exporter = /^No matching export in "(.+)" for import/.exec(text)?.[1];
  const unresolved = /^Could not resolve "(.+)"$/.exec(text)?.[1];
  const wanted = unresolved && posix.join(posix.dirname(file), unresolved);
  const wayOut = unresolved ? " There is no such file: check the path, which starts from this file's folder." : "";
  return {
    problem: {
      place,
      dagId: null,
      message: `${text}.${wayOut} ${suggestion}`.trim(),
      sourceLine: null,
    },
    remedies: wanted ? [`${posix.dirname(wanted)}/`, `${wanted}/`] : exporter ? [exporter] : [],
  };
}

/** `entry` and all that it imports, tree-shaken or not. */
function reachable({ metafile }: Built, entry: string): { files: string[]; packages: string[] } {
  const files = new Set([entry]);
  const packages = new Set<string>();
  for (const file of files) {
    for (const { path, external } of metafile.inputs[file]?.imports ?? []) {
      if (!external) files.add(path);
      else if (!isBuiltin(path)) packages.add(/^(@[^/]+\/)?[^/]*/.exec(path)?.[0] ?? path);
    }
  }
  packages.delete("millrace");
  packages.delete("<runtime>");
  // An import with attributes is listed as `data.json with { type: 'json' }`.
  return { files: [...files].map((file) => file.replace(/ with \{.*\}$/, "")).sort(), packages: [...packages] };
}

function gather(
  built: Built,
  files: string[],
  texts: Map<string, string>,
  faults: Map<string, Fault[]>,
): Promise<BundledFile[]> {
  const outputs = new Map(built.outputFiles.map((output) => [basename(output.path), output]));
  const text = (name: string): string => outputs.get(name)?.text ?? "";
  return Promise.all(
    files.map(async (file, index) => {
      const { entryPoint = file, imports = [] } = built.metafile.outputs[`${index}.js`] ?? {};
      const { files: inputs, packages } = reachable(built, entryPoint);
      const own = inputs.flatMap((input) => faults.get(input) ?? []);
      return {
        file,
        code: own.length > 0 ? null : await functionBody(text(`${index}.js`), text(`${index}.js.map`), imports),
        sources: Object.fromEntries(inputs.map((input) => [input, texts.get(input) ?? ""])),
        problems: own.slice(0, MOST_PROBLEMS).map(({ problem }) => problem),
        packages,
        remedies: own.flatMap(({ remedies }) => remedies),
      };
    }),
  );
}

/**
 * Bundles many files in one build. One error fails a whole build, so it is run again with the faulty files blanked,
 * which shows who imports them.
 */
async function bundleCode(root: string, files: string[]): Promise<BundledFile[]> {
  if (files.length === 0) return [];
  const texts = new Map<string, string>();
  const faults = new Map<string, Fault[]>();
  for (;;) {
    const result = await runEsbuild(root, files, texts, new Set(faults.keys()));
    if (!Array.isArray(result)) return gather(result, files, texts, faults);
    const known = faults.size;
    for (const [file, errors] of errorsByFile(result, texts)) {
      faults.set(
        file,
        errors.map((error) => faultOf(error, file, texts)),
      );
    }
    if (faults.size === known) return bundleApart(root, files, result, texts);
  }
}

function errorsByFile(errors: Message[], texts: Map<string, string>): Map<string, Message[]> {
  const fileOf = ({ location }: Message): string => location?.file ?? "";
  const inSources = errors.filter((error) => texts.has(fileOf(error)) && !error.pluginName);
  return groupBy(inSources, fileOf);
}

/** For errors that lie in no source, as when a file cannot be read or a tsconfig.json is broken. */
async function bundleApart(
  root: string,
  files: string[],
  errors: Message[],
  texts: Map<string, string>,
): Promise<BundledFile[]> {
  const [file = ""] = files;
  if (files.length > 1) {
    const half = files.length >> 1;
    return [...(await bundleCode(root, files.slice(0, half))), ...(await bundleCode(root, files.slice(half)))];
  }
  const problems = errors.slice(0, MOST_PROBLEMS).map((error) => {
    const at = error.pluginName ? file : (error.location?.file ?? file);
    return faultOf(error, at, texts).problem;
  });
  const remedies = problems.map(({ place }) => place.file);
  return [{ file, code: null, sources: Object.fromEntries(texts), problems, packages: [], remedies }];
}

function bundleYaml(root: string, file: string): BundledFile {
  const bundled = { file, problems: [], packages: [], remedies: [] };
  try {
    return { ...bundled, code: "", sources: { [file]: diskText(root, file) ?? "" } };
  } catch (error) {
    const place = { file, line: null, column: null };
    return {
      ...bundled,
      code: null,
      sources: {},
      problems: [{ place, dagId: null, message: messageOf(error), sourceLine: null }],
    };
  }
}

/** In the order of `files`. */
export async function bundleFiles(root: string, files: string[]): Promise<BundledFile[]> {
  const code = await bundleCode(
    root,
    files.filter((file) => !YAML_DAG.test(file)),
  );
  return files.map((file) => (YAML_DAG.test(file) ? bundleYaml(root, file) : (code.shift() as BundledFile)));
}

import { posix } from "node:path";
import { messageOf, UserError } from "../model/errors.ts";
import type { LoadProblem } from "../model/spec.ts";
import { describePlace } from "../model/text/describe-place.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { bundleInLoad, type CarriedFile, carryFiles } from "./carried-files.ts";
import type { StandardSchema } from "./dag-options.ts";
import { definitionOf, setOrigin, uncollectedDags, valueAt } from "./definition.ts";
import { type DataFile, type Path, readDataFile } from "./yaml/data-file.ts";

/** The file that a config came from. */
export interface ConfigFile {
  /** Relative to the DAG folder: `rules/orders.yaml`. */
  path: string;
  /** Without its folder and extension: `orders`. */
  name: string;
  /** The name of the folder that it is in: `rules`. */
  folder: string;
}

type Issue = NonNullable<Awaited<ReturnType<StandardSchema["~standard"]["validate"]>>["issues"]>[number];

function issueProblem(issue: Issue, data: DataFile): LoadProblem {
  const path = (issue.path ?? []).map((step) => (typeof step === "object" ? step.key : step));
  // zod lists unknown keys beside the path.
  const { keys = [] } = issue as { keys?: string[] };
  const field = path.join(".");
  let message = field === "" ? issue.message : `${field}: ${issue.message}`;
  if (data.value === null) message = "this file is empty. Fill it in, or remove it.";
  else if (field !== "" && valueAt(data.value, path) === undefined) {
    const written = Object.keys(Object(valueAt(data.value, path.slice(0, -1))));
    const slip = written.find((key) => didYouMean(key, [String(path.at(-1))]) !== "");
    message = `${field} is missing (${issue.message}).${slip ? ` Is "${slip}" a slip for it?` : " Add it."}`;
  }
  return { place: data.locate([...path, ...keys.slice(0, 1)]), dagId: null, message, sourceLine: null };
}

/** The first place in `root` that holds `wanted`. */
function pathTo(root: unknown, wanted: unknown): Path | undefined {
  if (root === wanted) return [];
  if (typeof root !== "object" || root === null) return undefined;
  for (const [key, value] of Object.entries(root)) {
    const path = pathTo(value, wanted);
    if (path !== undefined) return [key, ...path];
  }
  return undefined;
}

/** The DAG's problems point into its config: at the line that gave the faulty value, where one did. */
function pointAt(data: DataFile, made: object): void {
  const definition = definitionOf(made);
  if (definition?.type !== "dag") throw new UserError("dagsFrom's function must return a DAG, a list of DAGs or null.");
  const optionAt = (path: Path): unknown => (path.length === 0 ? definition.id : valueAt(definition.options, path));
  setOrigin(made, { locate: (path) => data.locate(pathTo(data.value, optionAt(path)) ?? []) });
}

function dagsOfFile<Config, Made extends object>(
  carried: CarriedFile,
  schema: StandardSchema<Config>,
  build: (config: Config, file: ConfigFile) => Made | readonly Made[] | null,
  problems: LoadProblem[],
): readonly Made[] {
  const data = readDataFile(carried);
  if ("message" in data) {
    problems.push(data);
    return [];
  }
  const madeBefore = uncollectedDags.length;
  try {
    const result = schema["~standard"].validate(data.value);
    if (result instanceof Promise) {
      result.catch(() => {});
      throw new UserError("dagsFrom cannot wait for an async schema. Take the async checks out of it.");
    }
    if (result.issues !== undefined) {
      problems.push(...result.issues.map((issue) => issueProblem(issue, data)));
      return [];
    }
    const { name, dir } = posix.parse(carried.file);
    const made = build(result.value, { path: carried.file, name, folder: posix.basename(dir) });
    const dags = made === null ? [] : ([made].flat() as Made[]);
    if (made === undefined) throw new UserError("dagsFrom's function returned nothing. Return the DAG that it made.");
    for (const dag of dags) pointAt(data, dag);
    return dags;
  } catch (error) {
    uncollectedDags.length = madeBefore;
    problems.push({ place: data.locate([]), dagId: null, message: messageOf(error), sourceLine: null });
    return [];
  }
}

/**
 * Makes DAGs of the YAML or JSON files that `pattern` matches, from this file's folder. They are stored, watched
 * and versioned with the code. A file that `schema` refuses is reported by name and line, and the others load.
 *
 * @example
 * export default dagsFrom("rules/*.yaml", Rule, (rule, file) => dag(file.name, { schedule: rule.schedule }));
 */
export function dagsFrom<Config, Made extends { readonly dagId: string }>(
  pattern: string,
  schema: StandardSchema<Config>,
  build: (config: Config, file: ConfigFile) => Made | readonly Made[] | null,
): Made[] {
  if (typeof pattern !== "string" || typeof schema?.["~standard"] !== "object" || typeof build !== "function") {
    throw new UserError(
      'dagsFrom takes a pattern, a schema and a function: ("rules/*.yaml", z.object({ ... }), (rule) => dag(...)).',
    );
  }
  const bundle = bundleInLoad();
  const problems = bundle?.problems ?? [];
  const dags = carryFiles(pattern).flatMap((carried) => dagsOfFile(carried, schema, build, problems));
  // Imported directly, as by a test, there is no loader to report to.
  if (bundle === undefined && problems.length > 0) {
    throw new UserError(
      problems.map(({ place, message }) => `${describePlace({ ...place, column: null })}  ${message}`).join("\n"),
    );
  }
  return dags;
}

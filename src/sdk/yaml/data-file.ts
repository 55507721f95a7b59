import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { DEFAULT_LIMITS, LIMIT_SETTINGS } from "../../model/limits.ts";
import type { LoadProblem, Place } from "../../model/spec.ts";
import { didYouMean } from "../../model/text/nearest-name.ts";
import { bundleInLoad, type CarriedFile } from "../carried-files.ts";
import { UNDECODED } from "../disk-text.ts";
import { quotingHint, syntaxHint } from "./syntax-hints.ts";

/** A few aliases of aliases can stand for billions of values. */
const MOST_VALUES = 5_000_000;

/** The parser needs about a hundred times a file's size, so one that no DAG could need is refused unread. */
const CHARACTERS_PER_TASK = 1000;

export type Path = readonly PropertyKey[];

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A YAML or JSON file that has been read. */
export interface DataFile {
  value: unknown;
  /** The place of the key or item at `path`, or of the nearest one above it that is there. */
  locate(path: Path): Place;
  /** A number or boolean as it was typed: `1.10`, `007`. */
  typedAt(path: Path): string | undefined;
}

/** A value with the places of its parts. `size` counts what aliases stand for. */
interface Tree {
  value: unknown;
  size: number;
  typed?: string;
  parts?: Map<string, { offset: number; tree: Tree }>;
}

class Slip {
  readonly offset: number;
  readonly message: string;

  constructor(offset: number, message: string) {
    this.offset = offset;
    this.message = message;
  }
}

const offsetOf = (node: unknown): number => (node as Yaml.Node | null)?.range?.[0] ?? 0;

/** The library's own conversion forgets places, and takes time that grows with the square of the keys or aliases. */
function treeOf(yaml: typeof Yaml, contents: unknown): Tree {
  const anchors = new Map<string, Tree>();

  function merge(parts: NonNullable<Tree["parts"]>, node: unknown): void {
    const tree = convert(node);
    const sources = Array.isArray(tree.value) ? [...(tree.parts?.values() ?? [])].map((part) => part.tree) : [tree];
    for (const source of sources) {
      if (source.parts === undefined || Array.isArray(source.value)) {
        throw new Slip(offsetOf(node), "<< takes a mapping, such as *defaults, or a list of mappings.");
      }
      for (const [key, part] of source.parts) if (!parts.has(key)) parts.set(key, part);
    }
  }

  function partsOfMap(map: Yaml.YAMLMap): NonNullable<Tree["parts"]> {
    const parts: Tree["parts"] = new Map();
    const own = new Set<string>();
    for (const pair of map.items) {
      const offset = offsetOf(pair.key);
      if (!yaml.isScalar(pair.key)) throw new Slip(offsetOf(map), "a key must be plain text.");
      const key = pair.key.source ?? String(pair.key.value);
      if (key === "<<" && pair.key.type === "PLAIN") merge(parts, pair.value);
      else if (own.has(key)) throw new Slip(offset, `"${key}" is here twice. Remove or rename one of them.`);
      else parts.set(key, { offset, tree: convert(pair.value) });
      if (key !== "<<") own.add(key);
    }
    return parts;
  }

  function collection(node: Yaml.YAMLMap | Yaml.YAMLSeq): Tree {
    const parts = yaml.isMap(node)
      ? partsOfMap(node)
      : new Map(node.items.map((item, index) => [String(index), { offset: offsetOf(item), tree: convert(item) }]));
    const entries = [...parts].map(([key, { tree }]) => [key, tree.value] as const);
    const size = [...parts.values()].reduce((sum, { tree }) => sum + tree.size, 1);
    if (size > MOST_VALUES) {
      throw new Slip(
        offsetOf(node),
        `with its aliases filled in, this has over ${MOST_VALUES} values. Nest them less.`,
      );
    }
    return { value: yaml.isMap(node) ? Object.fromEntries(entries) : entries.map(([, value]) => value), size, parts };
  }

  function scalar(node: Yaml.Scalar): Tree {
    const { value, source } = node;
    if (Number.isInteger(value) && !Number.isSafeInteger(value) && /^[-+]?\d+$/.test(source ?? "")) {
      throw new Slip(offsetOf(node), `${source} has too many digits for a number. Put quotes around it.`);
    }
    return { value, size: 1, ...((typeof value === "number" || typeof value === "boolean") && { typed: source }) };
  }

  function convert(node: unknown): Tree {
    if (yaml.isAlias(node)) {
      const tree = anchors.get(node.source);
      if (tree !== undefined) return tree;
      const wayOut = didYouMean(node.source, anchors.keys()) || " If it is text, put quotes around it.";
      throw new Slip(offsetOf(node), `*${node.source} names no &anchor above it.${wayOut}`);
    }
    if (!yaml.isNode(node)) return { value: null, size: 1 };
    const tree = yaml.isScalar(node) ? scalar(node) : collection(node as Yaml.YAMLMap | Yaml.YAMLSeq);
    if (node.anchor) anchors.set(node.anchor, tree);
    return tree;
  }

  return convert(contents);
}

function whyTooLong(text: string): string | undefined {
  const bundle = bundleInLoad();
  const most = CHARACTERS_PER_TASK * Math.max(bundle?.maxTasksPerDag ?? 0, DEFAULT_LIMITS.maxTasksPerDag);
  if (!bundle?.draft || text.length <= most) return undefined;
  return (
    `this file has ${text.length} characters, and the limit is ${most}: ${CHARACTERS_PER_TASK} for each task ` +
    `that ${LIMIT_SETTINGS.maxTasksPerDag} allows. Split it.`
  );
}

/** Dates stay text, to be read in the DAG's zone. The first slip is the problem: later ones mostly follow from it. */
export function readDataFile({ file, text }: CarriedFile): DataFile | LoadProblem {
  const tooLong = whyTooLong(text);
  if (tooLong) return { place: { file, line: 1, column: 1 }, dagId: null, message: tooLong, sourceLine: null };
  // Required here, so that a process with no such file does not load it.
  const yaml = createRequire(import.meta.url)("yaml") as typeof Yaml;
  const lineCounter = new yaml.LineCounter();
  const options = { lineCounter, schema: "core", uniqueKeys: false, prettyErrors: false, resolveKnownTags: false };
  const documents = [...yaml.parseAllDocuments(text, options)];
  const [document, second] = documents.filter(({ contents }) => !yaml.isScalar(contents) || contents.source !== "");

  const placeAt = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: line || 1, column: col || 1 };
  };
  const problemAt = (offset: number, word: (line: string) => string): LoadProblem => {
    const place = placeAt(offset);
    const sourceLine = text.split("\n")[(place.line ?? 1) - 1] ?? "";
    return { place, dagId: null, message: word(sourceLine), sourceLine: null };
  };

  const undecodedAt = text.indexOf(UNDECODED);
  if (undecodedAt >= 0) return problemAt(undecodedAt, () => "this is not UTF-8. Save the file as UTF-8.");
  const [error] = documents
    .flatMap(({ errors, warnings }) => [...errors, ...warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")])
    .sort((a, b) => a.pos[0] - b.pos[0]);
  if (error) return problemAt(error.pos[0], (line) => syntaxHint(error.code, line) ?? `${error.message}.`);
  if (second) return problemAt(second.range[0], () => "a second YAML document starts here. Give it a file of its own.");

  let root: Tree;
  try {
    root = treeOf(yaml, document?.contents);
  } catch (slip) {
    if (!(slip instanceof Slip)) throw slip;
    return problemAt(slip.offset, (line) => quotingHint(line) ?? slip.message);
  }

  const walk = (path: Path): { offset: number; tree?: Tree } => {
    let found = { offset: offsetOf(document?.contents), tree: root };
    for (const key of path) {
      const part = found.tree.parts?.get(String(key));
      if (part === undefined) return { offset: found.offset };
      found = part;
    }
    return found;
  };
  return { value: root.value, locate: (path) => placeAt(walk(path).offset), typedAt: (path) => walk(path).tree?.typed };
}

import { LIMIT_SETTINGS } from "../model/limits.ts";
import { decodeValue, type EncodedValue, encodeList } from "../model/values.ts";
import type { Mapping, TaskNode } from "../rules/dag-graph.ts";
import { mapsOverWindow } from "../rules/earlier-runs.ts";
import type { ActiveTask } from "./active-run.ts";
import { partsOf, pickEncoded } from "./encoded-lists.ts";
import type { Memory } from "./memory.ts";
import { outputOf, outputsOver, whyTooLarge } from "./outputs.ts";
import { runsInWindow } from "./past.ts";

const isList = (encoded: EncodedValue | undefined): encoded is EncodedValue => encoded?.[0] === "[";

/** From a mapped source, `pick` takes the field of each instance's output. */
function picked(output: EncodedValue | undefined, path: string[], mapped: boolean): EncodedValue | undefined {
  if (!mapped || path.length === 0) return pickEncoded(output, path);
  return encodeList(Array.from(partsOf(output ?? ""), (each) => pickEncoded(each, path)));
}

/** An object may be large, and is not decoded. */
function kindOf(encoded: EncodedValue | undefined): string {
  const isObject = encoded?.[0] === "{" && !/^\{"\$":"(undefined|number|bigint)"/.test(encoded);
  const value = isObject ? {} : decodeValue(encoded);
  return value === undefined || value === null ? String(value) : `of type ${typeof value}`;
}

/**
 * A run's own items come first, then those of ever older runs, so that indexes stay put when the window shrinks.
 * Past `most`, they are only counted.
 */
function merged(lists: EncodedValue[], most: number): { items: EncodedValue[]; length: number } {
  const items: EncodedValue[] = [];
  let length = 0;
  for (const list of lists) {
    const later = new Set(items);
    for (const item of partsOf(list)) if (!later.has(item) && ++length <= most) items.push(item);
  }
  return { items, length };
}

/** What a task maps over in its own run, and then in each run that it makes up for. Or why that is not read. */
async function readLists(
  memory: Memory,
  task: ActiveTask,
  source: TaskNode,
  path: string[],
): Promise<(EncodedValue | undefined)[] | string> {
  const { store } = memory;
  const missed = mapsOverWindow(task.node) ? runsInWindow(task).slice(0, -1).reverse() : [];
  const refusal = await whyTooLarge(memory, [{ runKeys: [task.run.record.key, ...missed], taskIds: [source.spec.id] }]);
  if (refusal !== undefined) return refusal;
  const earlier = missed.length === 0 ? [] : partsOf(await outputsOver(store, missed, source));
  const outputs = [await outputOf(store, task.run, source), ...earlier];
  return outputs.map((output) => picked(output, path, source.mapping !== null));
}

/** A mapping's items, or why it has none. */
export async function readItems(
  memory: Memory,
  task: ActiveTask,
  { spec: { over }, source }: Mapping,
): Promise<EncodedValue[] | string> {
  const name = "items" in over ? "its list" : `the output of ${[over.taskId, ...over.path].join(".")}`;
  const lists =
    "items" in over ? [encodeList(over.items)] : await readLists(memory, task, source as TaskNode, over.path);
  if (typeof lists === "string") return lists;
  if (!isList(lists[0])) {
    return `it maps over ${name}, which is ${kindOf(lists[0])}. Return an array, or pick the field that holds one`;
  }
  const { maxMapLength } = memory.options.limits;
  const { items, length } = merged(lists.filter(isList), maxMapLength);
  if (length <= maxMapLength) return items;
  const wayOut = `Map over batches, or raise ${LIMIT_SETTINGS.maxMapLength}`;
  return `${name} has ${length} items, and a task may map over ${maxMapLength}. ${wayOut}`;
}

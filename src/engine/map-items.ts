import { LIMIT_SETTINGS } from "../model/limits.ts";
import type { OutputRef } from "../model/spec.ts";
import { decodeValue, type EncodedValue, encodeValue, pickPath } from "../model/values.ts";
import type { Mapping, TaskNode } from "../rules/dag-graph.ts";
import { mapsOverWindow } from "../rules/earlier-runs.ts";
import type { ActiveTask } from "./active-run.ts";
import type { Memory } from "./memory.ts";
import { outputOf, outputsOver, whyTooLarge } from "./outputs.ts";
import { runsInWindow } from "./past.ts";

/** From a mapped source, `pick` takes the field of each instance's output. */
function picked(output: unknown, path: string[], mapped: boolean): unknown {
  return mapped ? (output as unknown[]).map((each) => pickPath(each, path)) : pickPath(output, path);
}

/** A run's own items come first, then those of ever older runs, so that indexes stay put when the window shrinks. */
function merged(lists: unknown[][]): EncodedValue[] {
  let items: EncodedValue[] = [];
  const later = new Set<EncodedValue>();
  for (const list of lists) {
    const fresh = Array.from(list, (item) => encodeValue(item)).filter((item) => !later.has(item));
    items = items.concat(fresh);
    if (lists.length > 1) for (const item of fresh) later.add(item);
  }
  return items;
}

async function outputItems(
  memory: Memory,
  task: ActiveTask,
  source: TaskNode,
  { path }: OutputRef,
  name: string,
): Promise<EncodedValue[] | string> {
  const { store } = memory;
  const missed = mapsOverWindow(task.node) ? runsInWindow(task).slice(0, -1).reverse() : [];
  const refusal = await whyTooLarge(memory, [{ runKeys: [task.run.record.key, ...missed], taskIds: [source.spec.id] }]);
  if (refusal !== undefined) return refusal;
  const earlier = missed.length === 0 ? [] : (decodeValue(await outputsOver(store, missed, source)) as unknown[]);
  const outputs = [decodeValue(await outputOf(store, task.run, source)), ...earlier];
  const lists = outputs.map((output) => picked(output, path, source.mapping !== null));
  const [own] = lists;
  if (Array.isArray(own)) return merged(lists.filter(Array.isArray));
  const found = own === undefined || own === null ? String(own) : `of type ${typeof own}`;
  return `it maps over ${name}, which is ${found}. Return an array, or pick the field that holds one`;
}

/** A mapping's items, or why it has none. */
export async function readItems(
  memory: Memory,
  task: ActiveTask,
  { spec: { over }, source }: Mapping,
): Promise<EncodedValue[] | string> {
  const name = "items" in over ? "its list" : `the output of ${[over.taskId, ...over.path].join(".")}`;
  const items = "items" in over ? over.items : await outputItems(memory, task, source as TaskNode, over, name);
  const { maxMapLength } = memory.options.limits;
  if (typeof items === "string" || items.length <= maxMapLength) return items;
  const wayOut = `Map over batches, or raise ${LIMIT_SETTINGS.maxMapLength}`;
  return `${name} has ${items.length} items, and a task may map over ${maxMapLength}. ${wayOut}`;
}

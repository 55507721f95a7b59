import { LIMIT_SETTINGS } from "../model/limits.ts";
import type { InstanceKey } from "../model/runs.ts";
import type { OutputRecord, Store } from "../model/store.ts";
import { groupBy } from "../model/system/group-by.ts";
import { type EncodedValue, encodeList } from "../model/values.ts";
import type { TaskNode } from "../rules/dag-graph.ts";
import { listNames } from "../rules/phrases.ts";
import type { ActiveRun } from "./active-run.ts";
import type { Memory } from "./memory.ts";

export type OutputFilter = Parameters<Store["instances"]["outputs"]>[0];

const runKeyOf = ({ runKey }: InstanceKey): number => runKey;

/** Each output at its own index, with `undefined` for an instance that has none. */
function asList(outputs: OutputRecord[], length: number): EncodedValue {
  const values = new Array<EncodedValue | undefined>(length).fill(undefined);
  for (const { mapIndex, value } of outputs) if (mapIndex >= 0 && mapIndex < length) values[mapIndex] = value;
  return encodeList(values);
}

/** Why these tasks' outputs are too large to gather, if they are. Reading them would take the scheduler down. */
export async function whyTooLarge({ store, options }: Memory, filters: OutputFilter[]): Promise<string | undefined> {
  const { maxInputBytes } = options.limits;
  const sizes = await Promise.all(filters.map((filter) => store.instances.outputBytes(filter)));
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (bytes <= maxInputBytes) return undefined;
  return (
    `the outputs of ${listNames(filters.flatMap(({ taskIds = [] }) => taskIds))} come to ${bytes} bytes, over the ` +
    `limit of ${maxInputBytes} (${LIMIT_SETTINGS.maxInputBytes}). Write the data to files or a table, and return where it is`
  );
}

/** A task's output in a run. A mapped task's is an array, unless `mapIndex` picks one of them. */
export async function outputOf(
  store: Store,
  run: ActiveRun,
  node: TaskNode,
  mapIndex?: number,
): Promise<EncodedValue | undefined> {
  const outputs = await store.instances.outputs({ runKeys: [run.record.key], taskIds: [node.spec.id], mapIndex });
  if (node.mapping === null || mapIndex !== undefined) return outputs[0]?.value;
  return asList(outputs, run.taskAt(node).indexed.findLastIndex(({ record }) => record.state !== "removed") + 1);
}

/** Like `outputOf`, as an array with an entry for each of several runs. */
export async function outputsOver(
  store: Store,
  runKeys: number[],
  node: TaskNode,
  mapIndex?: number,
): Promise<EncodedValue> {
  const filter = { runKeys, taskIds: [node.spec.id], mapIndex };
  const outputs = groupBy(await store.instances.outputs(filter), runKeyOf);
  if (node.mapping === null || mapIndex !== undefined)
    return encodeList(runKeys.map((key) => outputs.get(key)?.[0]?.value));
  const instances = groupBy(await store.instances.list(filter), runKeyOf);
  const lengthIn = (key: number): number =>
    (instances.get(key)?.findLast(({ state }) => state !== "removed")?.mapIndex ?? -1) + 1;
  return encodeList(runKeys.map((key) => asList(outputs.get(key) ?? [], lengthIn(key))));
}

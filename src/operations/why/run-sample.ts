import { type InstanceRecord, instanceName, type RunRecord } from "../../model/runs.ts";
import type { TaskState } from "../../model/states.ts";
import type { Store } from "../../model/store.ts";
import { type DagGraph, graphOf } from "../../rules/dag-graph.ts";
import { spellingOf } from "../../rules/lint/remark.ts";
import { statePhrase } from "../../rules/phrases.ts";
import { type Cell, RunGraph } from "../../rules/run-graph.ts";
import { versionOf } from "../dags.ts";

/** A task with more instances than this is sampled. */
const MOST_READ_WHOLE = 200;
const SAMPLED_PER_STATE = 3;

type StateCount = { taskId: string; state: TaskState; count: number };

/**
 * A run as the engine sees it. Of a large mapped task it holds a few instances in each state, which is as good as all:
 * the rules ask only whether a count is zero.
 */
export class RunSample extends RunGraph {
  readonly record: RunRecord;
  /** Of all instances. */
  readonly counts: StateCount[];

  constructor(record: RunRecord, graph: DagGraph, instances: InstanceRecord[], counts: StateCount[]) {
    super(graph, instances);
    this.record = record;
    this.counts = counts;
  }

  /** An option's name as the DAG's file spells it. */
  spell(option: string): string {
    return spellingOf(this.graph.spec)(option);
  }

  cellsOfTask(taskId: string): SampleCell[] {
    const node = this.graph.byId.get(taskId);
    // After the graph's own tasks come the instances that it has no place for.
    const strays = this.tasks.slice(this.graph.nodes.length).filter((task) => task.node.spec.id === taskId);
    const tasks = [...(node ? [this.taskAt(node)] : []), ...strays];
    return tasks.flatMap(({ whole, indexed }) => [...(whole ? [whole] : []), ...Object.values(indexed)]);
  }
}

export type SampleCell = Cell<RunSample>;

/** `load[3] (eu) failed` */
export function headline({ record }: SampleCell): string {
  const label = record.report?.label;
  return `${instanceName(record)}${label ? ` (${label})` : ""} ${statePhrase(record.state)}`;
}

/** `wanted` is a map index that must be in the sample. */
export async function sampleRun(store: Store, record: RunRecord, wanted: number): Promise<RunSample> {
  const graph = graphOf((await versionOf({ store }, record.version)).spec);
  const runKeys = [record.key];
  const counts = await store.instances.counts(record.key);
  const totals = new Map<string, number>();
  for (const { taskId, count } of counts) totals.set(taskId, (totals.get(taskId) ?? 0) + count);
  const large = new Set([...totals].filter(([, total]) => total > MOST_READ_WHOLE).map(([taskId]) => taskId));
  if (large.size === 0) return new RunSample(record, graph, await store.instances.list({ runKeys }), counts);

  const indexes = new Set([-1, wanted]);
  for (const { taskId, state } of counts.filter(({ taskId }) => large.has(taskId))) {
    const some = await store.instances.list(
      { runKeys, taskIds: [taskId], states: [state] },
      { limit: SAMPLED_PER_STATE },
    );
    for (const { mapIndex } of some) indexes.add(mapIndex);
  }
  const instances = await store.instances.list({ runKeys, taskIds: [...totals.keys()].filter((id) => !large.has(id)) });
  // The tasks of a mapped group go in step, so each needs the same indexes.
  for (const mapIndex of indexes)
    instances.push(...(await store.instances.list({ runKeys, taskIds: [...large], mapIndex })));
  return new RunSample(record, graph, instances, counts);
}

import type { Selection } from "../model/commands.ts";
import { type DagGraph, inStep, isTeardown, type TaskNode, teardownsOf } from "./dag-graph.ts";

/** The selected indexes of each selected task, by task id. -1 stands for all. */
export type TaskSelection = Map<string, Set<number>>;

type Chosen = [node: TaskNode, mapIndex: number];

export function isSelected(selection: TaskSelection, taskId: string, mapIndex: number): boolean {
  const indexes = selection.get(taskId);
  return indexes !== undefined && (indexes.has(-1) || indexes.has(mapIndex));
}

/** False when it was there already. */
function select(selection: TaskSelection, taskId: string, mapIndex: number): boolean {
  if (isSelected(selection, taskId, mapIndex)) return false;
  selection.set(taskId, (selection.get(taskId) ?? new Set()).add(mapIndex));
  return true;
}

/** An index carries over within a mapped group; beyond it, every instance is concerned. */
function step([from, mapIndex]: Chosen, to: TaskNode): Chosen {
  return [to, inStep(from, to) ? mapIndex : -1];
}

function walk(starts: Chosen[], way: "upstream" | "downstream"): Chosen[] {
  const seen: TaskSelection = new Map();
  const queue = [...starts];
  for (const chosen of queue) {
    for (const node of chosen[0][way]) {
      const next = step(chosen, node);
      if (select(seen, node.spec.id, next[1])) queue.push(next);
    }
  }
  return queue;
}

function withTeardowns(setup: Chosen): Chosen[] {
  return [setup, ...teardownsOf(setup[0]).map((teardown) => step(setup, teardown))];
}

/** Work needs its setups run again, and a setup that runs again needs its teardowns. */
function scaffolding(chosen: Chosen): Chosen[] {
  const [node] = chosen;
  if (node.spec.kind === "setup") return withTeardowns(chosen);
  return isTeardown(node) ? [] : node.setups.flatMap((setup) => withTeardowns(step(chosen, setup)));
}

/** The chosen tasks, widened within a run. An id that the graph lacks is kept: an older run may have it. */
export function selectTasks(
  graph: DagGraph,
  request: Pick<Selection, "tasks" | "upstream" | "downstream">,
  { withScaffolding }: { withScaffolding: boolean },
): TaskSelection {
  const selection: TaskSelection = new Map();
  const starts: Chosen[] = [];
  for (const { taskId, mapIndex = -1 } of request.tasks ??
    graph.nodes.map(({ spec }) => ({ taskId: spec.id, mapIndex: -1 }))) {
    select(selection, taskId, mapIndex);
    const node = graph.byId.get(taskId);
    if (node !== undefined) starts.push([node, mapIndex]);
  }
  const widened = (["upstream", "downstream"] as const).flatMap((way) => (request[way] ? walk(starts, way) : []));
  for (const [node, mapIndex] of withScaffolding ? [...widened, ...widened.flatMap(scaffolding)] : widened) {
    select(selection, node.spec.id, mapIndex);
  }
  return selection;
}

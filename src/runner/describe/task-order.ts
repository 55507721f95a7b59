import type { TaskDefinition } from "../../sdk/definition.ts";
import type { DagGraph } from "../dag-graph.ts";

/**
 * Each task after its upstreams, and otherwise as declared; or the tasks of a cycle, in the order of its edges.
 * It keeps its own stack, since a chain may be as long as the DAG.
 */
export function taskOrder(
  tasks: readonly TaskDefinition[],
  graph: DagGraph,
): { order: TaskDefinition[] } | { cycle: TaskDefinition[] } {
  const done = new Set<TaskDefinition>();
  const open = new Set<TaskDefinition>();
  const stack: { task: TaskDefinition; rest: Iterator<TaskDefinition> }[] = [];
  const enter = (task: TaskDefinition): void => {
    if (done.has(task)) return;
    open.add(task);
    stack.push({ task, rest: graph.upstreamOf(task).values() });
  };
  for (const first of tasks) {
    enter(first);
    for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
      const next = top.rest.next();
      if (next.done) {
        open.delete(top.task);
        done.add(top.task);
        stack.pop();
      } else if (open.has(next.value)) {
        const path = [...open];
        return { cycle: [next.value, ...path.slice(path.indexOf(next.value) + 1).reverse()] };
      } else enter(next.value);
    }
  }
  return { order: [...done] };
}

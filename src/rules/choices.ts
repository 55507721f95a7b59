import { relatives, type TaskNode } from "./dag-graph.ts";
import { listNames } from "./phrases.ts";

type Choice = string[] | boolean;

/** Kept for each stored choice, so that a branch with many downstreams walks the graph once. */
const followed = new WeakMap<string[], Set<TaskNode>>();

/** Whether a choice skips a task that its chooser may skip. A branch spares what lies below a task that it chose. */
export function choiceSkips(chooser: TaskNode, choice: Choice, node: TaskNode): boolean {
  if (typeof choice === "boolean") return !choice;
  let path = followed.get(choice);
  if (path === undefined || !path.has(chooser)) {
    const ids = new Set(choice);
    const chosen = chooser.downstream.filter(({ spec }) => ids.has(spec.id));
    // The chooser is in the set to tell this version's nodes from another's.
    path = new Set([chooser, ...chosen, ...relatives(chosen, "downstream")]);
    followed.set(choice, path);
  }
  return !path.has(node);
}

export function describeChoice(chooserName: string, choice: Choice): string {
  if (typeof choice === "boolean") return `${chooserName} returned ${choice}`;
  return `${chooserName} chose ${choice.length === 0 ? "nothing" : listNames(choice)}`;
}

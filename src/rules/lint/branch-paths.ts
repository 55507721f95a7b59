import type { TaskNode } from "../dag-graph.ts";
import { constant, type Diagram, type Diagrams, type Operation } from "./diagrams.ts";

/** Whether a chooser's choice spares a task that it may skip: 1 or 0. */
export type Spares = (node: TaskNode) => Diagram;

export const either: Operation = (a, b) => a | b;

/** The direct downstreams of `branch` whose choice spares `node`: itself, and those above it. */
function waysTo(node: TaskNode, branch: TaskNode, direct: ReadonlyMap<string, unknown>): string[] {
  const above = new Set([node]);
  for (const { upstream } of above) for (const next of upstream) if (next.index > branch.index) above.add(next);
  return [...above].map(({ spec }) => spec.id).filter((id) => direct.has(id));
}

/** A branch chooses one downstream, none, or a list that its body shows. `freely` lets it choose any list. */
export function branchSpares(branch: TaskNode, diagrams: Diagrams, freely: boolean): Spares {
  const ids = branch.downstream.map(({ spec }) => spec.id);
  const { lists = [], rest } = branch.spec.branch ?? {};
  if (freely || rest === "list") {
    const chosen = new Map(ids.map((id) => [id, diagrams.anyOf([0, 1])]));
    return (node) =>
      waysTo(node, branch, chosen)
        .map((id) => chosen.get(id) as Diagram)
        .sort((a, b) => a.question - b.question)
        .reduce((any, next) => diagrams.combine(either, any, next), constant(0));
  }
  const optionsWith = new Map(ids.map((id, option) => [id, [option]]));
  for (const [index, list] of lists.entries()) for (const id of list) optionsWith.get(id)?.push(ids.length + index);
  const isAmong = diagrams.pick(ids.length + lists.length + 1);
  return (node) => isAmong(waysTo(node, branch, optionsWith).flatMap((id) => optionsWith.get(id) ?? []));
}

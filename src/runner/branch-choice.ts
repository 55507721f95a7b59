import { didYouMean } from "../model/text/nearest-name.ts";
import { listOf, type TaskDefinition } from "../sdk/definition.ts";
import { FailTask } from "../sdk/endings.ts";
import { shown } from "../sdk/shown.ts";
import { graphOf } from "./dag-graph.ts";
import { memoize } from "./loaded-file.ts";

const LISTED = 10;

/** What each id that a branch may return stands for. A group stands for those of its tasks that follow the branch. */
const choicesOf = memoize((branch: TaskDefinition) => {
  const choices = new Map<string, string[]>();
  for (const task of graphOf(branch.dag).downstreamOf(branch)) {
    choices.set(task.id, [task.id]);
    for (let group = task.group; group !== null; group = group.group) {
      const tasks = choices.get(group.id) ?? [];
      tasks.push(task.id);
      choices.set(group.id, tasks);
    }
  }
  return choices;
});

/** The direct downstreams that `id` means. It is looked up in the branch's group first, and then further out. */
export function tasksChosenBy(branch: TaskDefinition, id: string): string[] | undefined {
  const choices = choicesOf(branch);
  for (let group = branch.group; group !== null; group = group.group) {
    const found = choices.get(`${group.id}.${id}`);
    if (found !== undefined) return found;
  }
  return choices.get(id);
}

function refusal(branch: TaskDefinition, id: string): string {
  const prefix = branch.group === null ? "" : `${branch.group.id}.`;
  const ids = Array.from(graphOf(branch.dag).downstreamOf(branch), (task) =>
    task.id.startsWith(prefix) ? task.id.slice(prefix.length) : task.id,
  );
  const start = `The branch chose ${shown(id)}, which is not one of its direct downstreams`;
  if (ids.length === 0)
    return `${start}: it has none. Name the branch in the \`after\` of each task that it may choose.`;
  return `${start}: ${ids.slice(0, LISTED).join(", ")}${ids.length > LISTED ? ", …" : ""}.${didYouMean(id, ids)}`;
}

/** The full ids of the tasks that a branch's result chooses. */
export function branchChoice(branch: TaskDefinition, result: unknown): string[] {
  const ids = result === null ? [] : listOf(result);
  if (result === undefined || !ids.every((id) => typeof id === "string")) {
    throw new FailTask(`A branch must return a task id, a list of them or null, but this returned ${shown(result)}.`);
  }
  const chosen = ids.flatMap((id) => {
    const tasks = tasksChosenBy(branch, id);
    if (tasks === undefined) throw new FailTask(refusal(branch, id));
    return tasks;
  });
  return [...new Set(chosen)];
}

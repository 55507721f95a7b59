import type { Selection } from "../model/commands.ts";
import { messageOf, UserError } from "../model/errors.ts";
import type { DagSpec } from "../model/spec.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import type { Context } from "./context.ts";
import { findDag, findTask, versionOf } from "./dags.ts";
import { runById } from "./runs.ts";
import { type DateInput, dateRange } from "./schedule.ts";

/** A selection as a person gives it. */
export interface SelectionInput extends Omit<Selection, "from" | "to"> {
  /** A regular expression, searched in task ids. It takes the place of `tasks`. */
  taskPattern?: string;
  /** Narrows the tasks of `taskPattern` to one index. */
  mapIndex?: number;
  start?: DateInput;
  end?: DateInput;
}

export function matchingTasks(spec: DagSpec, pattern: string): string[] {
  let expression: RegExp;
  try {
    expression = new RegExp(pattern);
  } catch (error) {
    throw new UserError(`The task pattern is a regular expression, such as "^load_.*". ${messageOf(error)}.`);
  }
  const ids = spec.tasks.map(({ id }) => id);
  const matches = ids.filter((id) => expression.test(id));
  if (matches.length > 0) return matches;
  const hint = didYouMean(pattern.replace(/^\^|\$$/g, ""), ids) || ` "millrace tasks list ${spec.id}" shows its tasks.`;
  throw new UserError(`No task of DAG "${spec.id}" matches ${JSON.stringify(pattern)}.${hint}`, "not_found");
}

/** Checks every name in it, and reads its pattern and dates. Other fields pass through. */
export async function resolveSelection<Input extends SelectionInput>(
  context: Context,
  input: Input,
): Promise<Omit<Input, "taskPattern" | "mapIndex" | "start" | "end"> & Selection> {
  const { taskPattern, mapIndex, start, end, ...rest } = input;
  const { spec } = await findDag(context, input.dagId);
  const known = new Set(spec.tasks.map(({ id }) => id));
  for (const runId of input.runIds ?? []) {
    // A run may be on older code, with tasks that have since gone.
    const { version } = await runById(context, input.dagId, runId);
    for (const { id } of (await versionOf(context, version)).spec.tasks) known.add(id);
  }
  for (const { taskId } of input.tasks ?? []) if (!known.has(taskId)) findTask(spec, taskId);
  if (mapIndex !== undefined && taskPattern === undefined) {
    throw new UserError("A map index needs its task. Name that with -t.");
  }
  const tasks =
    taskPattern === undefined ? input.tasks : matchingTasks(spec, taskPattern).map((taskId) => ({ taskId, mapIndex }));
  return { ...rest, dagId: input.dagId, tasks, ...dateRange(spec.timezone, start, end) };
}

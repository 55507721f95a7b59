import { catchupWindow, describeBlocker, earlierBlocker, mapsOverWindow } from "../rules/earlier-runs.ts";
import type { ActiveRun, ActiveTask, PastAnswer } from "./active-run.ts";
import type { DagEntry } from "./lane.ts";
import type { Memory } from "./memory.ts";

const nameOf = (runKey: number, taskId: string): string => `${runKey} ${taskId}`;

/** What earlier runs mean for a task. Undefined until the next turn has read it. */
export function askPast(memory: Memory, task: ActiveTask): PastAnswer | undefined {
  const answer = task.run.past.get(task);
  if (answer === undefined) memory.pastToRead.add(task);
  return answer;
}

/** The runs whose outputs a task with `taskCatchup` gets, oldest first. */
export function runsInWindow(task: ActiveTask): number[] {
  const answer = task.run.past.get(task);
  return (answer?.is === "free" && answer.window?.runKeys) || [task.run.record.key];
}

export async function readPast(memory: Memory, task: ActiveTask): Promise<void> {
  const { run, node } = task;
  const blocker = await earlierBlocker(memory.store, node, run.record);
  if (blocker === undefined) {
    const window = node.spec.taskCatchup ? await catchupWindow(memory.store, node, run.record) : null;
    if (node.mapping !== null && mapsOverWindow(node)) run.lists.delete(node.mapping);
    run.past.set(task, { is: "free", window });
  } else {
    const name = nameOf(blocker.run.key, blocker.instance.taskId);
    run.past.set(task, { is: "blocked", blocker: name, reason: describeBlocker(blocker) });
    memory.pastWaiters.set(name, (memory.pastWaiters.get(name) ?? new Set()).add(task));
  }
  run.lane.dag.lookingBack.add(run);
  run.unsettle(task);
  memory.stirredRuns.add(run);
}

function forgetAnswer(memory: Memory, task: ActiveTask): void {
  const answer = task.run.past.get(task);
  task.run.past.delete(task);
  if (answer?.is !== "blocked") return;
  const waiters = memory.pastWaiters.get(answer.blocker);
  if (waiters?.delete(task) && waiters.size === 0) memory.pastWaiters.delete(answer.blocker);
}

function askAgain(memory: Memory, task: ActiveTask): void {
  forgetAnswer(memory, task);
  task.run.unsettle(task);
  memory.stirredRuns.add(task.run);
}

export function forgetPast(memory: Memory, run: ActiveRun): void {
  for (const task of run.past.keys()) forgetAnswer(memory, task);
  run.lane.dag.lookingBack.delete(run);
}

/** For a task whose instances have all ended. */
export function wakeLaterRuns(memory: Memory, { run, node }: ActiveTask): void {
  if (memory.pastWaiters.size === 0) return;
  for (const waiter of memory.pastWaiters.get(nameOf(run.record.key, node.spec.id)) ?? []) askAgain(memory, waiter);
}

/** A run at this logical date was made, changed by a person or deleted, so what later runs were told may be untrue. */
export function pastChanged(memory: Memory, dag: DagEntry, logicalDate: number): void {
  for (const run of dag.lookingBack) {
    if (run.record.logicalDate > logicalDate) for (const task of run.past.keys()) askAgain(memory, task);
  }
}

/** Whether earlier runs are all that keeps a run from going on. */
export function waitsOnlyForPast(run: ActiveRun): boolean {
  const idle = run.live.size + run.lines.size + run.retries.size === 0;
  return idle && [...run.past.values()].some((answer) => answer.is === "blocked");
}

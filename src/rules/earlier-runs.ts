import { type InstanceRecord, instanceName, type RunRecord } from "../model/runs.ts";
import { isFinal, TASK_STATES, type TaskState } from "../model/states.ts";
import type { Store } from "../model/store.ts";
import type { Interval } from "../model/timetable.ts";
import type { TaskNode } from "./dag-graph.ts";
import { statePhrase } from "./phrases.ts";

type History = Pick<Store, "runs" | "instances">;

/** An instance in an earlier run that a task has to wait for. */
export interface EarlierBlocker {
  option: "dependsOnPast" | "waitForDownstream" | "taskCatchup";
  run: RunRecord;
  instance: InstanceRecord;
}

const UNFINISHED = TASK_STATES.filter((state) => !isFinal(state));
const NOT_PASSED: TaskState[] = [...UNFINISHED, "failed", "upstream_failed"];

export function looksBack(node: TaskNode, run: RunRecord): boolean {
  return !run.side && (node.spec.dependsOnPast || node.spec.waitForDownstream || node.spec.taskCatchup);
}

async function firstIn(
  history: History,
  run: RunRecord,
  taskIds: string[],
  states: TaskState[],
): Promise<InstanceRecord | undefined> {
  return (await history.instances.list({ runKeys: [run.key], taskIds, states }, { limit: 1 }))[0];
}

/** What, in the DAG's earlier runs, keeps a task from starting. Admission and `why` both ask this. */
export async function earlierBlocker(
  history: History,
  node: TaskNode,
  { dagId, logicalDate }: RunRecord,
): Promise<EarlierBlocker | undefined> {
  const { id, dependsOnPast, waitForDownstream, taskCatchup } = node.spec;
  if (dependsOnPast || waitForDownstream) {
    const [run] = await history.runs.list({ dagId, side: false, to: logicalDate - 1 }, { limit: 1, newestFirst: true });
    const own = run && (await firstIn(history, run, [id], NOT_PASSED));
    if (run && own) return { option: "dependsOnPast", run, instance: own };
    if (run && waitForDownstream) {
      const downstream = node.downstream.map(({ spec }) => spec.id);
      const instance = await firstIn(history, run, downstream, NOT_PASSED);
      if (instance) return { option: "waitForDownstream", run, instance };
    }
  }
  const run = taskCatchup ? await history.instances.lastUnfinished(dagId, id, logicalDate) : undefined;
  const instance = run && (await firstIn(history, run, [id], UNFINISHED));
  return run && instance && { option: "taskCatchup", run, instance };
}

export function describeBlocker({ option, run, instance }: EarlierBlocker): string {
  const fact = isFinal(instance.state) ? statePhrase(instance.state) : "has not finished";
  return `${option}: ${instanceName(instance)} ${fact} in the earlier run ${run.runId}`;
}

/** What a task with `taskCatchup` has to cover. */
export interface CatchupWindow extends Interval {
  /** The runs in the window, oldest first. Only for a task that reads their outputs. */
  runKeys?: number[];
}

export async function catchupWindow(history: History, node: TaskNode, run: RunRecord): Promise<CatchupWindow> {
  const { dagId, logicalDate, intervalStart, intervalEnd: end } = run;
  const { id, inputs } = node.spec;
  const covered = await history.instances.lastSuccess(dagId, id, logicalDate);
  const first = covered ?? (await history.instances.firstWith(dagId, id, logicalDate)) ?? run;
  // After a change of schedule, an earlier run's interval may reach into this one's, or past it.
  const start = Math.min(covered?.intervalEnd ?? first.intervalStart, intervalStart);
  if (Object.keys(inputs).length === 0 && !mapsOverWindow(node)) return { start, end };
  const from = first.logicalDate + Number(first === covered);
  const missed = await history.runs.list({ dagId, side: false, from, to: logicalDate - 1 });
  return { start, end, runKeys: [...missed.map(({ key }) => key), run.key] };
}

/** Whether a task's list holds the items of every run in its window, so that none of a missed run's is dropped. */
export function mapsOverWindow({ spec, mapping }: TaskNode): boolean {
  return spec.taskCatchup && mapping !== null && mapping.source !== null && mapping.members.length === 1;
}

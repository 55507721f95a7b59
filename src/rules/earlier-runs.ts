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

/** What a task with `taskCatchup` has to cover. `runKeys` are the runs in the window, oldest first. */
export interface CatchupWindow extends Interval {
  runKeys: number[];
}

export async function catchupWindow(history: History, taskId: string, run: RunRecord): Promise<CatchupWindow> {
  const { dagId, logicalDate } = run;
  const covered = await history.instances.lastSuccess(dagId, taskId, logicalDate);
  let missed = await history.runs.list({
    dagId,
    side: false,
    from: covered && covered.logicalDate + 1,
    to: logicalDate - 1,
  });
  if (covered === undefined) {
    const instances = await history.instances.list({ runKeys: missed.map(({ key }) => key), taskIds: [taskId] });
    const withTask = new Set(instances.map(({ runKey }) => runKey));
    const first = missed.findIndex(({ key }) => withTask.has(key));
    missed = first < 0 ? [] : missed.slice(first);
  }
  return {
    start: covered?.intervalEnd ?? missed[0]?.intervalStart ?? run.intervalStart,
    end: run.intervalEnd,
    runKeys: [...missed.map(({ key }) => key), run.key],
  };
}

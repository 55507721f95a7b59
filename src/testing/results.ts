import type { InstanceKey, InstanceRecord, RunRecord, TryRecord } from "../model/runs.ts";
import type { DagSpec } from "../model/spec.ts";
import { summedUpState } from "../model/states.ts";
import { groupBy } from "../model/system/group-by.ts";
import { dayIn } from "../model/time/zoned-time.ts";
import { decodeValue } from "../model/values.ts";
import { blockedReasons } from "../operations/blocked.ts";
import { dataInterval } from "../runner/run-context.ts";
import type { Simulation } from "./simulation.ts";
import type { SimulatedRun, SimulatedTask, SimulatedTry } from "./types.ts";

export type RunFacts = Omit<SimulatedRun, "task" | "clear" | "why">;

export const keyOf = ({ runKey, taskId, mapIndex }: InstanceKey): string => `${runKey} ${mapIndex} ${taskId}`;

const dateOf = (time: number | null): Date | null => (time === null ? null : new Date(time));

function tryOf({ state, tryNumber, reason, report, startDate, endDate }: TryRecord): SimulatedTry {
  const { retryReason = null, error = null } = report ?? {};
  return { state, tryNumber, reason, retryReason, error, startDate: dateOf(startDate), endDate: dateOf(endDate) };
}

function taskOf(instance: InstanceRecord, earlier: TryRecord[], output: unknown, log: string): SimulatedTask {
  const { checks = [], rendered = {}, window } = instance.report ?? {};
  const tries = earlier.map(tryOf);
  if (instance.tryNumber > (earlier.at(-1)?.tryNumber ?? 0)) tries.push(tryOf(instance));
  const sinceLastSuccess = window === undefined ? null : dataInterval(window.start, window.end);
  return Object.assign(tryOf(instance), { output, tries, instances: [], checks, rendered, sinceLastSuccess, log });
}

/** The instance in the most telling state speaks for all. */
function summedUp(instances: SimulatedTask[]): SimulatedTask {
  const state = summedUpState(Object.fromEntries(instances.map((one) => [one.state, 1])));
  const speaker = instances.find((one) => one.state === state) as SimulatedTask;
  const output = instances.filter((one) => one.state !== "removed").map((one) => one.output);
  return { ...speaker, output, instances };
}

/** Every run as it is now, oldest first. `logs` is by `keyOf`. */
export async function resultsOf(
  simulation: Simulation,
  spec: DagSpec,
  logs: ReadonlyMap<string, string>,
): Promise<[RunRecord, RunFacts][]> {
  const { store } = simulation.context;
  const runs = await store.runs.list({ dagId: spec.id });
  const runKeys = runs.map(({ key }) => key);
  const outputs = new Map((await store.instances.outputs({ runKeys })).map((one) => [keyOf(one), one.value]));
  const earlier = groupBy(simulation.earlierTries, keyOf);
  const instances = groupBy(await store.instances.list({ runKeys }), (one) => `${one.runKey} ${one.taskId}`);
  const fired = groupBy(simulation.fired, ([runKey]) => runKey);
  const triggered = groupBy(simulation.triggered, ([runKey]) => runKey);
  const blocked = await blockedReasons(simulation.context, runs);

  function taskIn(runKey: number, taskId: string): SimulatedTask {
    const records = instances.get(`${runKey} ${taskId}`) ?? [];
    const all = records.map((record) => {
      const key = keyOf(record);
      return taskOf(record, earlier.get(key) ?? [], decodeValue(outputs.get(key)), logs.get(key) ?? "");
    });
    return records[0]?.mapIndex === -1 ? (all[0] as SimulatedTask) : summedUp(all);
  }

  return runs.map((run) => [
    run,
    {
      runId: run.runId,
      ds: dayIn(run.logicalDate, spec.timezone),
      logicalDate: new Date(run.logicalDate),
      dataInterval: dataInterval(run.intervalStart, run.intervalEnd),
      state: run.state,
      reason: blocked.get(run.key) ?? run.reason,
      startDate: dateOf(run.startDate),
      endDate: dateOf(run.endDate),
      tasks: Object.fromEntries(spec.tasks.map(({ id }) => [id, taskIn(run.key, id)])),
      callbacks: fired.get(run.key)?.map(([, one]) => one) ?? [],
      triggered: triggered.get(run.key)?.map(([, one]) => one) ?? [],
    },
  ]);
}

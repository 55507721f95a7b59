import { readFileSync } from "node:fs";
import type { DagSpec, TaskSpec } from "../../src/model/spec.ts";
import type { TryOutcome } from "../../src/model/tries.ts";
import { dagSpec, error, ok, type Rig, type Script, time } from "./rig.ts";

export type Snapshot = Record<string, { run: string; tasks: Record<string, [string, number]> }>;
export interface Scenario {
  id: string;
  tasks: any[];
  dates: string[];
  steps: any[];
}

const recording = (name: string) => readFileSync(new URL(`../fixtures/airflow/${name}`, import.meta.url), "utf8");
export const recordedCases = (name: string): any[] => JSON.parse(recording(name)).cases;
export const recordedScenarios = (name: string): Scenario[] =>
  recording(name)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function specOf({ id, tasks }: Scenario, options: Partial<DagSpec> = {}): DagSpec {
  const taskOf = (task: any): Partial<TaskSpec> => ({
    kind: task.kind === "mapped" ? "task" : task.kind,
    upstream: task.upstream,
    triggerRule: task.kind === "teardown" ? "all_done_setup_success" : task.trigger_rule,
    retries: task.retries,
    retryDelayMs: 0,
    dependsOnPast: Boolean(task.depends_on_past || task.wait_for_downstream),
    waitForDownstream: Boolean(task.wait_for_downstream),
    ignoreDownstreamTriggerRules: task.ignore_downstream_trigger_rules ?? true,
    setups: task.setups ?? [],
    mapping: task.kind === "mapped" ? task.id : null,
  });
  const mappings = tasks
    .filter(({ kind }) => kind === "mapped")
    .map((task) => ({ id: task.id, over: { taskId: task.over, path: [task.id] } }));
  const byId = Object.fromEntries(tasks.map((task) => [task.id, taskOf(task)]));
  return dagSpec(byId, { id, mappings, runOutcome: "leaves", ...options });
}

export function scriptOf({ tasks }: Scenario): Script {
  return ({ taskId, mapIndex, tryNumber, logicalDate }): TryOutcome => {
    const task = tasks.find(({ id }) => id === taskId);
    const day = new Date(logicalDate).toISOString().slice(0, 10);
    const tries = task.items?.[mapIndex] ?? task.tries_by_date?.[day] ?? task.tries;
    const outcome = tries[tryNumber - 1] ?? tries.at(-1);
    if (outcome === "skip") return { kind: "skipped", reason: "scripted" };
    if (outcome !== "success") return { kind: "failed", error, fatal: outcome === "fatal" };
    const lists = tasks.filter(({ over }) => over === taskId).map(({ id, items }) => [id, items]);
    const choice = task.kind === "branch" ? task.follow : task.kind === "short_circuit" ? task.proceed : undefined;
    return { ...ok(Object.fromEntries(lists)), kind: "success", choice };
  };
}

async function snapshot(rig: Rig, dagId: string): Promise<Snapshot> {
  const all: Snapshot = {};
  for (const [nth, run] of (await rig.runs(dagId)).entries()) {
    const instances = Object.entries(await rig.instances(nth, dagId));
    all[new Date(run.logicalDate).toISOString().slice(0, 10)] = {
      run: run.state,
      tasks: Object.fromEntries(instances.map(([name, { state, tryNumber }]) => [name, [state, tryNumber]])),
    };
  }
  return all;
}

/** Yields the stored states after each step. A clear is made by an engine that does nothing else, as it was recorded. */
export async function* play(rig: Rig, scenario: Scenario, options?: Partial<DagSpec>): AsyncGenerator<Snapshot> {
  const dagId = scenario.id;
  rig.script = scriptOf(scenario);
  await rig.start({ scope: "commands" });
  await rig.define(specOf(scenario, options));
  const runKeys = (await rig.create(scenario.dates, dagId)).map(({ key }) => key);
  for (const step of scenario.steps) {
    await rig.start({ scope: step.do === "run" ? "watched" : "commands" });
    if (step.do === "run") await rig.do({ type: "watch", runKeys, backfillIds: [] });
    else {
      const { upstream, downstream, only_failed: onlyFailed } = step;
      const [from, to] = [time(step.start), time(step.end)];
      await rig.clear(step.tasks, { dagId, from, to, upstream, downstream, onlyFailed });
    }
    yield await snapshot(rig, dagId);
  }
}

export async function playAll(rig: Rig, scenario: Scenario, options?: Partial<DagSpec>): Promise<Snapshot[]> {
  const snapshots: Snapshot[] = [];
  for await (const each of play(rig, scenario, options)) snapshots.push(each);
  return snapshots;
}

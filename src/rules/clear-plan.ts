import type { ClearRequest, Plan, PlannedRun } from "../model/commands.ts";
import { type InstanceRecord, newInstance, type RunRecord } from "../model/runs.ts";
import { isFailure, isLive } from "../model/states.ts";
import { ClearWarnings } from "./clear-warnings.ts";
import type { DagGraph } from "./dag-graph.ts";
import { newestGraph, type PlanSource, selectRuns, whyEmpty, withInstances } from "./run-selection.ts";
import { isSelected, selectTasks } from "./task-selection.ts";

/** In the order of the graph, which is how people think of them. */
export function plannedRun(run: RunRecord, graph: DagGraph, instances: InstanceRecord[]): PlannedRun {
  const position = ({ taskId }: InstanceRecord): number => graph.byId.get(taskId)?.index ?? graph.nodes.length;
  return {
    key: run.key,
    runId: run.runId,
    logicalDate: run.logicalDate,
    instances: instances
      .toSorted((a, b) => position(a) - position(b))
      .map(({ taskId, mapIndex, state }) => ({ taskId, mapIndex, state })),
  };
}

/** A run's instances as the newest code has them: without the tasks that are gone, and with those that are new. */
function onNewestCode(run: RunRecord, graph: DagGraph, stored: InstanceRecord[]): InstanceRecord[] {
  const instances = stored.filter(({ taskId, mapIndex, state }) => {
    const node = graph.byId.get(taskId);
    return node !== undefined && state !== "removed" && (mapIndex < 0 || node.mapping !== null);
  });
  const present = new Set(instances.map(({ taskId }) => taskId));
  for (const { spec } of graph.nodes) if (!present.has(spec.id)) instances.push(newInstance(run.key, spec.id, -1));
  return instances;
}

function narrowedAway({ onlyFailed, onlyRunning }: ClearRequest): string {
  if (!onlyFailed && !onlyRunning) return "The selected tasks have no instance at that map index.";
  const states = [onlyFailed && "failed or upstream_failed", onlyRunning && "running"].filter(Boolean).join(", or ");
  return `None of the selected task instances is ${states}.`;
}

/** What a clear selects, and what to warn of. The preview and the engine both call this. */
export async function planClear(source: PlanSource, request: ClearRequest): Promise<Plan> {
  const { dag, graph } = await newestGraph(source, request.dagId);
  const { onlyFailed = false, onlyRunning = false } = request;
  const selection = selectTasks(graph, request, { withScaffolding: true });
  const isWanted = ({ taskId, mapIndex, state }: InstanceRecord): boolean =>
    isSelected(selection, taskId, mapIndex) &&
    (!(onlyFailed || onlyRunning) || (onlyFailed && isFailure(state)) || (onlyRunning && isLive(state)));

  const candidates = await selectRuns(source, request, onlyFailed || onlyRunning || undefined);
  const warnings = new ClearWarnings(graph);
  const runs: PlannedRun[] = [];
  for await (const [run, stored] of withInstances(source, candidates)) {
    const instances = onNewestCode(run, graph, stored);
    const cleared = instances.filter(isWanted);
    if (cleared.length === 0) continue;
    runs.push(plannedRun(run, graph, cleared));
    warnings.inspect(instances, new Set(cleared));
  }
  if (runs.length === 0) {
    return { runs, warnings: [], emptyBecause: whyEmpty(request, graph, candidates, narrowedAway(request)) };
  }

  const remembered = request.resetOnce ? [] : await source.once.list(runs.map(({ key }) => key));
  const withOnce = new Set(remembered.map(({ runKey, taskId, mapIndex }) => `${runKey} ${mapIndex} ${taskId}`));
  for (const { key, instances } of withOnce.size === 0 ? [] : runs) {
    for (const { taskId, mapIndex } of instances) {
      if (withOnce.has(`${key} ${mapIndex} ${taskId}`)) warnings.note("once", taskId);
    }
  }
  const paused = `${dag.dagId} is paused, so the cleared runs wait until it is unpaused.`;
  return {
    runs,
    warnings: [...warnings.list(), ...(dag.paused ? [{ code: "paused" as const, message: paused }] : [])],
    emptyBecause: null,
  };
}

import type { MarkRequest, Plan, PlannedRun } from "../model/commands.ts";
import { plannedRun } from "./clear-plan.ts";
import { listNames } from "./phrases.ts";
import { newestGraph, type PlanSource, selectRuns, whyEmpty, withInstances } from "./run-selection.ts";
import { isSelected, selectTasks } from "./task-selection.ts";

/** What a mark selects, and what to warn of. The preview and the engine both call this. */
export async function planMark(source: PlanSource, request: MarkRequest): Promise<Plan> {
  const { graph } = await newestGraph(source, request.dagId);
  const selection = selectTasks(graph, request, { withScaffolding: false });
  const candidates = await selectRuns(source, request);
  const runs: PlannedRun[] = [];
  const covering = new Set<string>();
  for await (const [run, instances] of withInstances(source, candidates)) {
    const marked = instances.filter(
      ({ taskId, mapIndex, state }) =>
        isSelected(selection, taskId, mapIndex) && state !== request.state && state !== "removed",
    );
    if (marked.length > 0) runs.push(plannedRun(run, graph, marked));
    if (request.state !== "success" || run.side) continue;
    for (const { taskId } of marked) if (graph.byId.get(taskId)?.spec.taskCatchup) covering.add(taskId);
  }
  if (runs.length === 0) {
    const narrowing = `The selected task instances are ${request.state} already, or do not exist.`;
    return { runs, warnings: [], emptyBecause: whyEmpty(request, graph, candidates, narrowing) };
  }
  const message = `Marking ${listNames([...covering])} success counts its whole catch-up window as covered: no later run will make up for it.`;
  return { runs, warnings: covering.size === 0 ? [] : [{ code: "covers_window", message }], emptyBecause: null };
}

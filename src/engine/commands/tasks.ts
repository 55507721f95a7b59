import type { Plan, PlannedRun } from "../../model/commands.ts";
import { type InstanceRecord, instanceName, type RunRecord } from "../../model/runs.ts";
import { isFailure } from "../../model/states.ts";
import { planClear } from "../../rules/clear-plan.ts";
import { planMark } from "../../rules/mark-plan.ts";
import { withInstances } from "../../rules/run-selection.ts";
import { isSelected, selectTasks } from "../../rules/task-selection.ts";
import type { ActiveCell, ActiveRun } from "../active-run.ts";
import { announceInstance } from "../announce.ts";
import { requireDag } from "../catalog.ts";
import { clearInstance, closeRun, openOnNewest, openRun, renewRun } from "../edit-run.ts";
import type { Memory } from "../memory.ts";
import { overrule } from "../tries.ts";
import { audit, type Handler } from "./handler.ts";

const MOST_NAMES_AUDITED = 50;

async function* plannedRuns(memory: Memory, plan: Plan): AsyncGenerator<[PlannedRun, [RunRecord, InstanceRecord[]]]> {
  const planned = new Map(plan.runs.map((run) => [run.key, run]));
  const records = await memory.store.runs.list({ keys: [...planned.keys()] });
  for await (const stored of withInstances(memory.store, records))
    yield [planned.get(stored[0].key) as PlannedRun, stored];
}

function plannedCells(run: ActiveRun, { instances }: PlannedRun): ActiveCell[] {
  const keyOf = ({ taskId, mapIndex }: PlannedRun["instances"][number]): string => `${mapIndex} ${taskId}`;
  const keys = new Set(instances.map(keyOf));
  return run.cells().filter(({ record }) => keys.has(keyOf(record)));
}

function auditRun(memory: Memory, actor: string, event: string, dagId: string, { runId, instances }: PlannedRun): void {
  const tasks = instances.slice(0, MOST_NAMES_AUDITED).map(instanceName);
  const taskId = instances.length === 1 ? instances[0]?.taskId : undefined;
  audit(memory, actor, event, { dagId, runId, taskId, detail: { tasks, count: instances.length } });
}

export const clear: Handler<"clear"> = async (memory, request, actor) => {
  const plan = await planClear(memory.store, request);
  const [, newest] = await requireDag(memory, request.dagId);
  for await (const [planned, stored] of plannedRuns(memory, plan)) {
    const run = await openOnNewest(memory, stored, newest);
    for (const cell of plannedCells(run, planned)) {
      const { record } = cell;
      if (!run.holds(cell.task)) continue;
      if (request.resetOnce) {
        record.ledger = { ...record.ledger, onceEpoch: (record.ledger?.onceEpoch ?? 0) + 1 };
        memory.turn.changes.removedOnce.push(record);
      }
      clearInstance(memory, cell, `cleared by ${actor}`);
    }
    renewRun(memory, run);
    closeRun(memory, run, { judge: false });
    auditRun(memory, actor, "clear", request.dagId, planned);
  }
  return plan;
};

function failedBelow(run: ActiveRun, { instances }: PlannedRun): ActiveCell[] {
  const below = selectTasks(run.graph, { tasks: instances, downstream: true }, { withScaffolding: false });
  return run
    .cells()
    .filter(({ record }) => isFailure(record.state) && isSelected(below, record.taskId, record.mapIndex));
}

export const markTasks: Handler<"mark_tasks"> = async (memory, request, actor) => {
  const { state, dagId } = request;
  const plan = await planMark(memory.store, request);
  for await (const [planned, stored] of plannedRuns(memory, plan)) {
    const run = await openRun(memory, ...stored);
    for (const cell of plannedCells(run, planned)) {
      const done = overrule(memory, cell, state, `marked ${state} by ${actor}`, { kind: "mark" });
      if (done) announceInstance(memory, cell, "listeners");
    }
    const freed = state === "success" ? failedBelow(run, planned) : [];
    for (const cell of freed) clearInstance(memory, cell, `cleared when ${actor} marked an upstream success`);
    if (freed.length > 0) renewRun(memory, run);
    // What halted a run that has ended no longer decides its outcome, unless the mark agrees with it.
    else if (run.endedAt !== null && (state === "success") !== (run.record.halt?.state === "success"))
      run.record.halt = null;
    closeRun(memory, run, { judge: true });
    auditRun(memory, actor, `mark_${state}`, dagId, planned);
  }
  return plan;
};

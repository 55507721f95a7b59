import { type InstanceRecord, instanceName, type RunTotals } from "../model/runs.ts";
import { isFailure, isFinal } from "../model/states.ts";
import { inStep, isTeardown, type TaskNode } from "./dag-graph.ts";
import { listNames, statePhrase } from "./phrases.ts";
import { type Cell, cellsOf, type RunGraph } from "./run-graph.ts";

export interface RunOutcome {
  state: "success" | "failed";
  reason: string | null;
  totals: RunTotals;
  /** The instance to look at first. */
  culprit: InstanceRecord | null;
}

function isAlternative({ spec }: TaskNode): boolean {
  return spec.triggerRule === "one_success" || spec.triggerRule === "all_done_min_one_success";
}

/** Failures that no alternative made up for. Walks upwards, so that what lies below a task is known before it. */
function unrecovered(run: RunGraph): Cell[] {
  const rescuers = new Set<Cell>();
  const withRescuer = new Set<TaskNode>();
  const failures: Cell[] = [];
  for (const node of run.graph.nodes.toReversed()) {
    for (const cell of Object.values(cellsOf(run.taskAt(node))).reverse()) {
      const { state, mapIndex } = cell.record;
      const rescuedBy = (below: TaskNode): boolean => {
        const paired = inStep(node, below) ? run.cellAt(below, mapIndex) : null;
        return paired === null ? withRescuer.has(below) : rescuers.has(paired);
      };
      const recovered = isFailure(state) && node.downstream.some(rescuedBy);
      if ((state === "success" && isAlternative(node)) || (state === "upstream_failed" && recovered)) {
        rescuers.add(cell);
        withRescuer.add(node);
      }
      if (isFailure(state) && !recovered) failures.push(cell);
    }
  }
  return failures.reverse();
}

function failedLeaves(run: RunGraph): Cell[] {
  const leaves = run.graph.nodes.filter((node) => !isTeardown(node) && node.downstream.every(isTeardown));
  return leaves.flatMap((node) => cellsOf(run.taskAt(node))).filter(({ record }) => isFailure(record.state));
}

/** The instances that make a run fail, in the order of the graph. */
export function fatalFailures(run: RunGraph): Cell[] {
  if (!run.tasks.some(({ own }) => own.failed + own.upstream_failed > 0)) return [];
  const failures = run.graph.spec.runOutcome === "leaves" ? failedLeaves(run) : unrecovered(run);
  return failures.filter(({ task }) => !task.node.spec.allowFailure);
}

/** For a run whose instances are all final. */
export function outcomeOf(run: RunGraph): RunOutcome {
  const totals: RunTotals = { success: 0, failed: 0, skipped: 0, upstream_failed: 0, removed: 0, warnings: 0 };
  const records = run.cells().map(({ record }) => record);
  for (const { state, report } of records) {
    if (isFinal(state)) totals[state]++;
    if (report?.warning !== undefined) totals.warnings++;
  }

  const fatal = fatalFailures(run).map(({ record }) => record);
  const [first] = fatal;
  if (first !== undefined) {
    const failed = [fatal, records].map((some) => some.filter(({ state }) => state === "failed"));
    const named = failed.find((some) => some.length > 0) ?? fatal;
    const culprit = named[0] ?? first;
    const fact = culprit.state === "failed" ? statePhrase("failed") : "could not run";
    return { state: "failed", reason: `${listNames(named.map(instanceName))} ${fact}`, totals, culprit };
  }

  const all = records.length - totals.removed;
  const notes = [
    totals.skipped > 0 && `${totals.success + totals.failed} of ${all} tasks ran`,
    totals.failed > 0 && `${totals.failed} failed without failing the run`,
    totals.warnings > 0 && `${totals.warnings} ${totals.warnings === 1 ? "check" : "checks"} warned`,
  ];
  return { state: "success", reason: notes.filter(Boolean).join("; ") || null, totals, culprit: null };
}

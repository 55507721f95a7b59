import type { Halt } from "../model/runs.ts";
import { isFailure, isFinal } from "../model/states.ts";
import { formatDuration } from "../model/time/duration.ts";
import { isTeardown } from "../rules/dag-graph.ts";
import { cellsOf } from "../rules/run-graph.ts";
import type { ActiveCell, ActiveRun, ActiveTask } from "./active-run.ts";
import { announceInstance } from "./announce.ts";
import type { Memory } from "./memory.ts";
import { decide, keepOverruledTry } from "./transitions.ts";
import { stopTry } from "./tries.ts";

/** Whether a task is a cleanup that still runs in a halted run. */
export function isSpared({ run, node }: ActiveTask, halt: Halt): boolean {
  // A run that has not started has set nothing up, and its teardown might pull away what the active run is using.
  if (run.cleanupOver || run.record.startDate === null) return false;
  if (!isTeardown(node)) return halt.cause === "timeout" && node.spec.triggerRule === "all_done";
  if (halt.state === "failed") return true;
  // Marking a run success passes its setups too, and one that never ran has left nothing to tear down.
  const setups = node.upstream.filter(({ spec }) => spec.kind === "setup");
  return setups.some((setup) => cellsOf(run.taskAt(setup)).some(({ record }) => record.queuedAt !== null));
}

export function haltInstance(memory: Memory, cell: ActiveCell, halt: Halt): void {
  const { record } = cell;
  const cause = { kind: "run_halt" } as const;
  const reason = `its run ${halt.reason}`;
  if (record.token !== null) return void stopTry(memory, cell, { state: halt.state, reason, cause });
  const unstarted = halt.state === "failed" && record.queuedAt === null;
  if (halt.state === "success") keepOverruledTry(memory, record, reason);
  decide(memory, cell, unstarted ? "upstream_failed" : halt.state, reason, cause);
  announceInstance(memory, cell, halt.cause === "timeout" ? "callbacks" : "listeners");
}

/** Stops all of a run but its cleanups. The run ends when they have. */
export function haltRun(memory: Memory, run: ActiveRun, halt: Halt): void {
  run.record.halt = halt;
  run.record.reason = halt.reason;
  memory.turn.runs.add(run.record);
  memory.stirredRuns.add(run);
  // Only the mark itself turns failures into successes. One found when the cleanups' time is up was marked since.
  const passesFailures = halt.state === "success" && !run.cleanupOver;
  for (const task of run.tasks) {
    const spared = isSpared(task, halt);
    for (const cell of cellsOf(task)) {
      const { state, ledger } = cell.record;
      // A try that a person has marked is on its way to that state.
      if (ledger?.afterStop?.cause?.kind === "mark" && !passesFailures) continue;
      if (isFinal(state) ? passesFailures && isFailure(state) : !spared) haltInstance(memory, cell, halt);
    }
  }
  awaitTimeout(memory, run);
}

/** `dagrunTimeout` counts from the first try, and once more, from the halt, for the cleanups. */
export function awaitTimeout(memory: Memory, run: ActiveRun): void {
  const { firstTryAt } = run.record;
  let { halt } = run.record;
  const timeoutMs = run.graph.spec.dagrunTimeoutMs;
  memory.timers.cancel(run.timeout);
  run.timeout = undefined;
  if (halt !== null && memory.drives(run) !== (halt.at !== null)) {
    halt = { ...halt, at: halt.at === null ? memory.now : null };
    run.record.halt = halt;
    memory.turn.runs.add(run.record);
  }
  const from = halt === null ? firstTryAt : halt.at;
  if (timeoutMs === null || from === null || run.cleanupOver) return;
  run.timeout = memory.timers.set(from + timeoutMs, false, () => {
    // Its last result may have come in this very turn.
    if (run.unfinished === 0) return;
    run.cleanupOver = halt !== null;
    const reason = `passed its dagrunTimeout of ${formatDuration(timeoutMs)}`;
    haltRun(memory, run, halt ?? { cause: "timeout", state: "failed", reason, at: null });
  });
}

/** For each try that begins. */
export function noteFirstTry(memory: Memory, run: ActiveRun): void {
  if (run.record.firstTryAt !== null) return;
  run.record.firstTryAt = memory.now;
  memory.turn.runs.add(run.record);
  awaitTimeout(memory, run);
}

import { outcomeOf } from "../rules/run-outcome.ts";
import type { ActiveCell, ActiveRun } from "./active-run.ts";
import { advance } from "./advance.ts";
import { announceRun } from "./announce.ts";
import { noteFirstTry } from "./halt.ts";
import type { Memory } from "./memory.ts";
import { makeRoom, promote } from "./queued-runs.ts";
import { evict, setAside } from "./residency.ts";
import { beginTry } from "./tries.ts";

function endRun(memory: Memory, run: ActiveRun): void {
  const { record } = run;
  const outcome = outcomeOf(run);
  const { state, reason } = record.halt ?? outcome;
  // A run that was marked has its state, and has said so, before its teardowns end.
  const isNews = record.state !== state;
  record.state = state;
  record.reason = reason;
  if (run.endedAt !== null) outcome.totals.marks = (record.totals?.marks ?? 0) + 1;
  record.totals = outcome.totals;
  record.endDate = run.endedAt ?? memory.now;
  memory.turn.runs.add(record);
  if (state === "success" && run.graph.spec.deadlineMs !== null) memory.turn.changes.metDeadlines.push(record.key);
  if (isNews) announceRun(memory, run, "callbacks", outcome.culprit);
  evict(memory, run);
  makeRoom(memory, run.lane);
}

function settleRun(memory: Memory, run: ActiveRun): void {
  // The list grows as verdicts lead to others.
  for (const cell of run.unsettled) advance(memory, cell);
  if (run.unfinished === 0) endRun(memory, run);
  else if (!memory.scope.covers(run.record) && run.live.size === 0) evict(memory, run);
  else if (run.past.size > 0 || run.paused) memory.stirredLanes.add(run.lane);
}

/** Follows every change of this turn to its end: verdicts, runs that finish, and the runs that take their places. */
export function settle(memory: Memory): void {
  const { stirredRuns, stirredLanes } = memory;
  while (stirredRuns.size + stirredLanes.size > 0) {
    for (const run of stirredRuns) {
      try {
        if (!run.setAside) settleRun(memory, run);
      } catch (error) {
        setAside(memory, run, error);
      }
      run.unsettled.length = 0;
      stirredRuns.delete(run);
    }
    for (const lane of stirredLanes) {
      stirredLanes.delete(lane);
      promote(memory, lane);
    }
  }
}

/** Gives tries to the instances in line, best first, as far as there are slots. */
export function admit(memory: Memory): void {
  while (memory.live.size < memory.options.parallelism && memory.scope.leaving === undefined) {
    const line = memory.gates.nextLine();
    if (line === undefined) break;
    beginTry(memory, line.cursor.next().value as ActiveCell, line.claims);
    noteFirstTry(memory, line.task.run);
  }
  // Beginning a try leads to no verdict.
  memory.stirredRuns.clear();
}

import { messageOf } from "../model/errors.ts";
import type { RunRecord } from "../model/runs.ts";
import { cellsOf } from "../rules/run-graph.ts";
import { claimsOf, isHeldByPause } from "../rules/slots.ts";
import { type ActiveCell, ActiveRun, type StoredRun } from "./active-run.ts";
import { awaitTimeout } from "./halt.ts";
import type { Lane } from "./lane.ts";
import type { Memory } from "./memory.ts";
import { forgetPast } from "./past.ts";
import { awaitDue, finishTry, holdSlots, releaseSlots } from "./tries.ts";

/** Works out what became of a try that the store has as live. */
function traceTry(memory: Memory, cell: ActiveCell, token: string): void {
  const { dispatcher, turn } = memory;
  const { ledger, runKey } = cell.record;
  const { run, node } = cell.task;
  const live = holdSlots(memory, token, cell, claimsOf(run.graph.spec, { ...node.spec, ...ledger?.heldAs }, runKey));
  if (!dispatcher.sent.has(token)) {
    if (dispatcher.made(token)) return void finishTry(memory, live, { outcome: { kind: "stopped", started: false } });
    if (ledger?.executor === undefined) {
      return void finishTry(memory, live, { outcome: { kind: "lost", reason: "the scheduler that ran it stopped" } });
    }
    turn.adoptions.push(live);
  }
  if (ledger?.afterStop !== undefined) turn.stops.push({ token, reason: ledger.afterStop.reason });
}

/** Takes a run into memory, with its live tries. Nothing in it moves until it is `consider`ed. */
export function takeIn(memory: Memory, lane: Lane, stored: StoredRun): ActiveRun {
  const run = new ActiveRun(stored, lane, ++memory.runsTakenIn);
  memory.runs.set(run.record.key, run);
  lane.active.add(run);
  if (stored.instances.some(({ token }) => token !== null)) {
    for (const cell of run.cells()) if (cell.record.token !== null) traceTry(memory, cell, cell.record.token);
  }
  return run;
}

function stopWaiting(memory: Memory, run: ActiveRun): void {
  memory.gates.leaveAll(run);
  for (const timer of run.retries.values()) memory.timers.cancel(timer);
  run.retries.clear();
  memory.timers.cancel(run.timeout);
  forgetPast(memory, run);
}

/** Gives an unfinished run the reason that it stands still for, if it does. */
export function explainRun(memory: Memory, record: RunRecord, lane: Lane): void {
  const reason = record.halt?.reason ?? (isHeldByPause(record, lane.dag.record) ? "its DAG is paused" : null);
  if (record.reason === reason) return;
  record.reason = reason;
  memory.turn.runs.add(record);
}

/** Looks at all of a run afresh: when it comes into memory, and after a change that could concern any part of it. */
export function consider(memory: Memory, run: ActiveRun): void {
  stopWaiting(memory, run);
  run.setAside = false;
  for (const task of run.tasks) {
    run.unsettle(task);
    if (task.own.unfinished === 0) continue;
    for (const cell of cellsOf(task)) if (cell.record.dueAt !== null) awaitDue(memory, cell, cell.record.dueAt);
  }
  awaitTimeout(memory, run);
  if (run.unfinished > 0) explainRun(memory, run.record, run.lane);
  memory.stirredRuns.add(run);
}

export function evict(memory: Memory, run: ActiveRun): void {
  stopWaiting(memory, run);
  for (const live of run.live) releaseSlots(memory, live);
  memory.runs.delete(run.record.key);
  memory.stirredRuns.delete(run);
  run.lane.active.delete(run);
  memory.stirredLanes.add(run.lane);
}

/** Keeps a fault in the rules from reaching past the run that brought it out. */
export function setAside(memory: Memory, run: ActiveRun, error: unknown): void {
  const { record } = run;
  stopWaiting(memory, run);
  run.setAside = true;
  record.reason = `set aside after an error in Millrace (${messageOf(error)}). Clear any of its tasks to try again`;
  memory.turn.runs.add(record);
  memory.options.report(`Run ${record.runId} of ${record.dagId} was ${record.reason}.`);
}

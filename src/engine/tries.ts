import type { Cause, Ledger, TryReport } from "../model/runs.ts";
import { type FinalState, isFinal } from "../model/states.ts";
import type { TryOutcome, TryResult } from "../model/tries.ts";
import type { Claim } from "../rules/slots.ts";
import { endingOf } from "../rules/try-ending.ts";
import type { ActiveCell, LiveTry } from "./active-run.ts";
import { announceInstance, postAssetEvent } from "./announce.ts";
import type { SentTry } from "./dispatcher.ts";
import type { Memory } from "./memory.ts";
import { decide, holdsTry, keepOverruledTry, keepTry, move, reset } from "./transitions.ts";

export type AfterStop = NonNullable<Ledger["afterStop"]>;

export function holdSlots(memory: Memory, token: string, cell: ActiveCell, claims: readonly Claim[]): LiveTry {
  const live = { token, cell, claims };
  memory.gates.hold(claims);
  memory.live.set(token, live);
  cell.task.run.live.add(live);
  return live;
}

export function releaseSlots(memory: Memory, live: LiveTry): void {
  memory.gates.release(live.claims);
  memory.live.delete(live.token);
  live.cell.task.run.live.delete(live);
}

/** Gives the instance its next try, or lets the one that it holds go on after a reschedule. */
function openTry(memory: Memory, { record }: ActiveCell): void {
  record.endDate = null;
  if (holdsTry(record)) return;
  record.tryNumber++;
  record.queuedAt = memory.now;
  record.startDate = record.report = null;
  if (record.ledger?.reschedules !== undefined)
    record.ledger = { ...record.ledger, reschedules: undefined, policyReschedules: undefined };
}

/** `scheduled` to `queued`. The try is sent once this is committed. */
export function beginTry(memory: Memory, cell: ActiveCell, claims: readonly Claim[]): void {
  const { record, task } = cell;
  const { spec } = task.node;
  openTry(memory, cell);
  const executor = spec.executor ?? memory.options.defaultExecutor;
  if (executor !== "local") record.ledger = { ...record.ledger, executor };
  if (spec.sensor !== null) record.ledger = { firstPokeAt: memory.now, ...record.ledger };
  if (spec.taskCatchup) {
    const answer = task.run.past.get(task);
    const { intervalStart, intervalEnd } = task.run.record;
    const { start = intervalStart, end = intervalEnd } = (answer?.is === "free" && answer.window) || {};
    record.report = { ...record.report, window: { start, end } };
  }
  record.token = memory.dispatcher.newToken();
  move(memory, cell, "queued", null);
  memory.turn.starts.push(holdSlots(memory, record.token, cell, claims));
}

/** `queued` to `running`, if a process has taken the try. */
export function noteStart(memory: Memory, cell: ActiveCell, sent: SentTry | undefined): void {
  const { record } = cell;
  if (sent?.startedAt === undefined || record.state !== "queued") return;
  const resumed = record.startDate !== null;
  record.startDate ??= sent.startedAt;
  if (sent.worker !== undefined) record.report = { ...record.report, worker: sent.worker };
  move(memory, cell, "running", null);
  announceInstance(memory, cell, resumed ? "observers" : "listeners");
}

/** Has an instance judged again when its retry or reschedule is due. */
export function awaitDue(memory: Memory, cell: ActiveCell, dueAt: number): void {
  const { run } = cell.task;
  cell.record.dueAt = dueAt;
  const timer = memory.timers.set(dueAt, memory.drives(run), () => {
    move(memory, cell, "none", null);
    run.unsettled.push(cell);
  });
  run.retries.set(cell, timer);
}

/** The instance stays live, and keeps its slots, until the process is gone. */
export function stopTry(memory: Memory, cell: ActiveCell, afterStop: AfterStop): void {
  const { record } = cell;
  record.ledger = { ...record.ledger, afterStop };
  const stopping = record.state === "restarting" ? "running" : record.state;
  move(memory, cell, afterStop.state === "none" ? "restarting" : stopping, `being stopped: ${afterStop.reason}`);
  memory.turn.stops.push({ token: record.token as string, reason: afterStop.reason });
}

/** Gives an instance a final state, whatever it is doing. False when that has to wait until its try is gone. */
export function overrule(memory: Memory, cell: ActiveCell, state: FinalState, reason: string, cause?: Cause): boolean {
  const { record } = cell;
  if (record.token !== null) {
    stopTry(memory, cell, { state, reason, cause });
    return false;
  }
  if (record.state === "success") memory.turn.changes.removedOutputs.push(record);
  keepOverruledTry(memory, record, reason);
  decide(memory, cell, state, reason, cause);
  return true;
}

function addToReport({ record }: ActiveCell, facts: TryReport): void {
  record.report = { ...record.report, ...facts };
}

function keepResults(memory: Memory, cell: ActiveCell, outcome: TryOutcome & { kind: "success" }): void {
  const { runKey, taskId, mapIndex } = cell.record;
  const { dagId, runId } = cell.task.run.record;
  if (outcome.choice !== undefined) addToReport(cell, { choice: outcome.choice });
  if (outcome.output !== undefined)
    memory.turn.changes.outputs.push({ runKey, taskId, mapIndex, value: outcome.output });
  for (const asset of cell.task.node.spec.outlets) {
    postAssetEvent(memory, { asset, extra: null, source: { dagId, runId, taskId, mapIndex } });
  }
}

function applyOutcome(memory: Memory, cell: ActiveCell, outcome: TryOutcome): void {
  const { record, task } = cell;
  const { now, options } = memory;
  const ending = endingOf(outcome, { task: task.node.spec, instance: record, now, random: options.random });
  const { state, reason, cause, retryReason } = ending;
  if (outcome.kind === "success") keepResults(memory, cell, outcome);
  if (cause !== undefined || retryReason !== undefined) addToReport(cell, { cause, retryReason });
  if (ending.ledger !== undefined) record.ledger = { ...record.ledger, ...ending.ledger };

  const runsAgain = state === "up_for_retry" || (state === "scheduled" && cause !== undefined);
  record.endDate = runsAgain || isFinal(state) ? now : null;
  if (runsAgain) keepTry(memory, record, { state: "failed", reason });
  move(memory, cell, state, reason ?? record.report?.warning ?? null);
  if (ending.delayMs !== undefined) awaitDue(memory, cell, now + ending.delayMs);
  if (state === "scheduled") task.run.unsettled.push(cell);
  announceInstance(memory, cell, "callbacks");
}

function applyStop(memory: Memory, cell: ActiveCell, outcome: TryOutcome, { state, reason, cause }: AfterStop): void {
  const { record, task } = cell;
  record.endDate = memory.now;
  const byHalt = cause?.kind === "run_halt";
  if (!byHalt || state === "success") {
    const ownSuccess = outcome.kind === "success";
    keepTry(memory, record, ownSuccess ? { state: "success", reason: null } : { state: "failed", reason });
  }
  if (state === "none") return void reset(memory, cell, reason);
  addToReport(cell, { cause });
  move(memory, cell, state, reason);
  announceInstance(memory, cell, byHalt && task.run.record.halt?.cause === "timeout" ? "callbacks" : "listeners");
}

/** Applies the result of a try that is still current. */
export function finishTry(memory: Memory, live: LiveTry, { outcome, notes }: Omit<TryResult, "token">): void {
  const { cell } = live;
  const { record } = cell;
  const afterStop = record.ledger?.afterStop;
  releaseSlots(memory, live);
  noteStart(memory, cell, memory.dispatcher.sent.get(live.token));
  record.token = null;
  if (record.ledger !== null)
    record.ledger = { ...record.ledger, afterStop: undefined, executor: undefined, heldAs: undefined };
  // The error of a pass that was rescheduled is not this one's.
  if (record.report?.error !== undefined) addToReport(cell, { error: undefined });
  if (notes !== undefined) addToReport(cell, notes);
  if (outcome.kind === "failed") addToReport(cell, { error: outcome.error });
  // Work that got done before a run's halt reached it stays done. A person's word on the task itself overrules it.
  const doneInTime = afterStop?.cause?.kind === "run_halt" && outcome.kind === "success";
  if (afterStop === undefined || doneInTime) applyOutcome(memory, cell, outcome);
  else applyStop(memory, cell, outcome, afterStop);
}

/** An `empty` task needs no process. */
export function passEmpty(memory: Memory, cell: ActiveCell): void {
  openTry(memory, cell);
  cell.record.startDate = memory.now;
  applyOutcome(memory, cell, { kind: "success" });
}

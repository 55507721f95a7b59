import { type Cause, type InstanceRecord, newInstance, type TryRecord } from "../model/runs.ts";
import { isFinal, type TaskState } from "../model/states.ts";
import type { ActiveCell, ActiveTask } from "./active-run.ts";
import type { Memory } from "./memory.ts";
import { wakeLaterRuns } from "./past.ts";

/** The one way in which the engine changes an instance's state. It stops waiting for whatever it waited for. */
export function move(memory: Memory, cell: ActiveCell, state: TaskState, reason: string | null): void {
  const { record, task } = cell;
  const { run } = task;
  if (record.state === "scheduled") memory.gates.leave(cell);
  if (record.dueAt !== null) {
    memory.timers.cancel(run.retries.get(cell));
    run.retries.delete(cell);
    record.dueAt = null;
  }
  run.setState(cell, state);
  record.reason = reason;
  memory.turn.instances.add(record);
  memory.stirredRuns.add(run);
  if (isFinal(state) && task.own.unfinished === 0) wakeLaterRuns(memory, task);
}

export function setReason(memory: Memory, { record }: ActiveCell, reason: string | null): void {
  if (record.reason === reason) return;
  record.reason = reason;
  memory.turn.instances.add(record);
}

/** Ends an instance by a decision, rather than by the outcome of a try. */
export function decide(memory: Memory, cell: ActiveCell, state: TaskState, reason: string, cause?: Cause): void {
  const { record } = cell;
  if (!isFinal(record.state)) record.endDate = memory.now;
  record.report = { ...record.report, cause };
  move(memory, cell, state, reason);
}

/** Whether the instance holds a try that is not in the history. One that is not final goes on under the same number. */
export function holdsTry({ queuedAt, ledger, tryNumber }: InstanceRecord): boolean {
  return queuedAt !== null && ledger?.keptTry !== tryNumber;
}

/** Copies the instance's try to the history, before the instance moves on from it. */
export function keepTry(memory: Memory, record: InstanceRecord, ending: Pick<TryRecord, "state" | "reason">): void {
  const { runKey, taskId, mapIndex, tryNumber, queuedAt, startDate, report } = record;
  const { state, reason } = ending;
  const endDate = record.endDate ?? memory.now;
  const kept = { runKey, taskId, mapIndex, tryNumber, state, reason, queuedAt, startDate, endDate, report };
  memory.turn.changes.tries.push(kept);
  record.ledger = { ...record.ledger, keptTry: tryNumber };
}

/** Keeps the try that a person's decision is about to overwrite, if there is one. */
export function keepOverruledTry(memory: Memory, record: InstanceRecord, reason: string): void {
  if (holdsTry(record)) keepTry(memory, record, isFinal(record.state) ? record : { state: "failed", reason });
}

/** Gives a task an instance with no index again. It may have had one, and tries, before it was mapped. */
export async function addWhole(memory: Memory, task: ActiveTask): Promise<ActiveCell> {
  const record = newInstance(task.run.record.key, task.node.spec.id, -1);
  record.tryNumber = (await memory.store.instances.earlierTries(record)).at(-1)?.tryNumber ?? 0;
  return task.run.add(task, record);
}

/** Back to `none` with a fresh retry budget. Its try numbers go on counting. */
export function reset(memory: Memory, cell: ActiveCell, reason: string | null): void {
  const { record } = cell;
  const onceEpoch = record.ledger?.onceEpoch;
  record.queuedAt = record.startDate = record.endDate = record.report = null;
  record.ledger = onceEpoch === undefined ? null : { onceEpoch };
  move(memory, cell, "none", reason);
  cell.task.run.unsettled.push(cell);
}

import { type CallbackFacts, type CallbackTarget, pageUrl } from "../model/callbacks.ts";
import type { AssetEventRecord } from "../model/records.ts";
import type { InstanceRecord, RunRecord } from "../model/runs.ts";
import type { DagSpec, ListenerEvent, TaskCallbackEvent } from "../model/spec.ts";
import type { RunState, TaskState } from "../model/states.ts";
import type { ActiveCell, ActiveRun } from "./active-run.ts";
import type { Memory } from "./memory.ts";

/** Who hears of a change. Each includes those before it; `observers` are the metrics and the live views. */
export type Audience = "observers" | "listeners" | "callbacks";

const TASK_EVENTS: Partial<Record<TaskState, TaskCallbackEvent>> = {
  success: "success",
  failed: "failure",
  up_for_retry: "retry",
  skipped: "skipped",
};
const TASK_LISTENERS: Partial<Record<TaskState, ListenerEvent>> = {
  running: "onTaskInstanceRunning",
  success: "onTaskInstanceSuccess",
  failed: "onTaskInstanceFailed",
  up_for_retry: "onTaskInstanceFailed",
  skipped: "onTaskInstanceSkipped",
};
const RUN_LISTENERS: Partial<Record<RunState, ListenerEvent>> = {
  running: "onDagRunRunning",
  success: "onDagRunSuccess",
  failed: "onDagRunFailed",
};

/** `subject` is what the news is about; for a run, `instance` is the one to look at first. */
interface News {
  run: RunRecord;
  timezone: string;
  subject: Pick<CallbackFacts, "state" | "reason">;
  instance: InstanceRecord | null;
}

function post(memory: Memory, news: News, bundle: string, target: CallbackTarget, dueAt = memory.now): void {
  const { run, timezone, subject, instance } = news;
  const facts: CallbackFacts = {
    dagId: run.dagId,
    runId: run.runId,
    timezone,
    logicalDate: run.logicalDate,
    intervalStart: run.intervalStart,
    intervalEnd: run.intervalEnd,
    state: subject.state,
    reason: subject.reason,
    taskId: instance?.taskId ?? null,
    mapIndex: instance?.mapIndex ?? null,
    tryNumber: instance?.tryNumber ?? null,
    error: instance?.report?.error ?? null,
    checks: instance?.report?.checks ?? null,
    logUrl: pageUrl(memory.options.baseUrl, run.dagId, run.runId, instance?.taskId, instance?.mapIndex),
  };
  const id = ++memory.lastIds.callback;
  const record = { id, runKey: run.key, bundle, target, facts, attempts: 0, dueAt, error: null };
  memory.turn.changes.callbacks.push({ ...record, state: "pending" });
}

function tellListeners(memory: Memory, news: News, event: ListenerEvent | undefined): void {
  if (event === undefined) return;
  for (const { bundle, index } of memory.listeners.get(event) ?? []) {
    post(memory, news, bundle, { kind: "listener", event, index });
  }
}

function callTask(memory: Memory, news: News, { task, record }: ActiveCell, event: TaskCallbackEvent): void {
  for (let index = 0; index < (task.node.spec.callbacks[event] ?? 0); index++) {
    post(memory, news, task.run.bundle, { kind: "task", taskId: record.taskId, event, index });
  }
}

/** Tells of the state that an instance has just entered, in the commit that stores it. */
export function announceInstance(memory: Memory, cell: ActiveCell, audience: Audience): void {
  const { record } = cell;
  const run = cell.task.run.record;
  memory.turn.transitions.push({ run, instance: record, state: record.state });
  if (audience === "observers") return;
  const news = { run, timezone: cell.task.run.graph.spec.timezone, subject: record, instance: record };
  tellListeners(memory, news, TASK_LISTENERS[record.state]);
  const event = TASK_EVENTS[record.state];
  if (audience === "listeners" || event === undefined) return;
  callTask(memory, news, cell, event);
  const warning = record.report?.warning;
  if (warning !== undefined) callTask(memory, { ...news, subject: { ...record, reason: warning } }, cell, "warning");
}

export function announceRun(
  memory: Memory,
  { record, bundle, graph }: ActiveRun,
  audience: Exclude<Audience, "observers">,
  culprit: InstanceRecord | null = null,
): void {
  memory.turn.transitions.push({ run: record, instance: null, state: record.state });
  const news = { run: record, timezone: graph.spec.timezone, subject: record, instance: culprit };
  tellListeners(memory, news, RUN_LISTENERS[record.state]);
  if (audience === "listeners") return;
  const event = record.state === "success" ? "success" : "failure";
  for (let index = 0; index < (graph.spec.callbacks[event] ?? 0); index++) {
    post(memory, news, bundle, { kind: "dag", event, index });
  }
}

/** A deadline is a callback that is due later, and that the run's success takes back. */
export function postDeadline(memory: Memory, run: RunRecord, bundle: string, spec: DagSpec, dueAt: number): void {
  const news = { run, timezone: spec.timezone, subject: run, instance: null };
  for (let index = 0; index < (spec.callbacks.deadline ?? 0); index++) {
    post(memory, news, bundle, { kind: "dag", event: "deadline", index }, dueAt);
  }
}

export function postAssetEvent(memory: Memory, what: Omit<AssetEventRecord, "id" | "at">): AssetEventRecord {
  const event = { ...what, id: ++memory.lastIds.assetEvent, at: memory.now };
  memory.turn.changes.assetEvents.push(event);
  for (const dagId of memory.consumers.get(event.asset) ?? []) memory.dagsToSchedule.add(dagId);
  return event;
}

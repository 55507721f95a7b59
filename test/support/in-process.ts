import { join } from "node:path";
import type { CallbackFacts, CallbackRecord, CallbackTarget } from "../../src/model/callbacks.ts";
import { DEFAULT_LIMITS, type Limits } from "../../src/model/limits.ts";
import type { ConnectionRecord } from "../../src/model/records.ts";
import type { TryNotes } from "../../src/model/runs.ts";
import type { TaskServices } from "../../src/model/task-services.ts";
import type { TryRequest } from "../../src/model/tries.ts";
import { describeFile } from "../../src/runner/describe-file.ts";
import { executeCallback } from "../../src/runner/execute-callback.ts";
import { executeTry } from "../../src/runner/execute-try.ts";
import { collect } from "../../src/runner/loaded-file.ts";

// Runs the inside of a task process in the test's own, as if the test file were a DAG file.

const dagsFolder = join(import.meta.dirname, "..");

export const DAY_START = Date.parse("2026-03-09T00:00:00Z");
export const DAY_END = Date.parse("2026-03-10T00:00:00Z");

export const fileOf = (exported: unknown, file = "dags.ts") => collect({ exported }, file, dagsFolder);

export const describeDags = (exported: unknown, limits: Partial<Limits> = {}, file?: string) =>
  describeFile(fileOf(exported, file), { ...DEFAULT_LIMITS, ...limits });

export function hostWith(services: Partial<TaskServices> = {}, limits: Partial<Limits> = {}) {
  const controller = new AbortController();
  const host = {
    controller,
    log: "",
    notes: {} as TryNotes,
    services: services as TaskServices,
    signal: controller.signal,
    note: (notes: TryNotes) => void Object.assign(host.notes, notes),
    write(text: string) {
      host.log += text;
    },
    dagsFolder,
    limits: { ...DEFAULT_LIMITS, ...limits },
  };
  return host;
}

export function connectionOf(fields: Partial<ConnectionRecord>): Pick<TaskServices, "connection"> {
  const empty = { description: null, host: null, port: null, schema: null, login: null, password: null, extra: null };
  return { connection: async (connId) => ({ connId, connType: "generic", ...empty, ...fields }) };
}

const RUN = { runId: "scheduled__2026-03-09", logicalDate: DAY_START, intervalStart: DAY_START, intervalEnd: DAY_END };

export function tryTask(dag: { dagId: string }, taskId: string, more: Partial<TryRequest> = {}, host = hostWith()) {
  const request = { ...RUN, runKey: 1, dagId: dag.dagId, taskId, mapIndex: -1, tryNumber: 1 };
  return executeTry(
    fileOf(dag),
    { ...request, token: "t", bundle: "b", runType: "scheduled", timeoutMs: null, ...more },
    host,
  );
}

export function callbackRecord(target: CallbackTarget, more: Partial<CallbackFacts> = {}): CallbackRecord {
  const facts: CallbackFacts = {
    ...RUN,
    dagId: "orders",
    timezone: "UTC",
    state: "failed",
    reason: "failed on try 2 of 2",
    taskId: "load",
    mapIndex: -1,
    tryNumber: 2,
    error: { name: "Error", message: "disk full", stack: null, place: null },
    checks: null,
    logUrl: "http://127.0.0.1:8080/dags/orders/runs/r/tasks/load",
    ...more,
  };
  return { id: 1, runKey: 1, bundle: "b", target, facts, state: "pending", attempts: 0, dueAt: 0, error: null };
}

export const callBack = (exported: unknown, target: CallbackTarget, more?: Partial<CallbackFacts>, host = hostWith()) =>
  executeCallback(fileOf(exported), callbackRecord(target, more), host);

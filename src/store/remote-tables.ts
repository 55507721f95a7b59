import type { Delivery, WorkerRecord } from "../model/remote.ts";
import type { InstanceKey } from "../model/runs.ts";
import type { TryRequest, TryResult } from "../model/tries.ts";
import { flag, integer, json, nullable, safeText, text, time } from "./columns.ts";
import { Table } from "./table.ts";

/** A try on another machine, from its sending until its result is committed. Sending it again changes nothing. */
export const remoteTries = new Table<
  InstanceKey & {
    token: string;
    executor: string;
    workerId: string | null;
    workerName: string | null;
    stop: string | null;
    delivery: Delivery;
    request: TryRequest;
    ending: Omit<TryResult, "token"> | null;
  }
>(
  "remote_tries",
  {
    token: safeText,
    runKey: integer,
    taskId: text,
    mapIndex: integer,
    executor: safeText,
    workerId: nullable(safeText),
    workerName: nullable(text),
    stop: nullable(text),
    delivery: json,
    request: json,
    ending: nullable(json),
  },
  {
    key: ["token"],
    fixed: [
      "runKey",
      "taskId",
      "mapIndex",
      "executor",
      "workerId",
      "workerName",
      "stop",
      "delivery",
      "request",
      "ending",
    ],
  },
);

export const workers = new Table<WorkerRecord>(
  "workers",
  {
    id: safeText,
    name: text,
    queues: json,
    capacity: integer,
    running: integer,
    draining: flag,
    startedAt: time,
    seenAt: time,
    beats: integer,
    timeoutMs: time,
  },
  { key: ["id"] },
);

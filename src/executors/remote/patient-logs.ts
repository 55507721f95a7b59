import type { LogStore } from "../../model/store.ts";
import { Batches } from "./batches.ts";
import type { FailureListener } from "./outage.ts";

export type PatientLogs = Pick<LogStore, "append"> & Pick<Batches, "settled" | "close">;

/** Keeps chunks, in order, until the store takes them. Meanwhile the pool holds back a process that prints much. */
export function patientLogs(logs: Pick<LogStore, "append">, onFailure: FailureListener): PatientLogs {
  const batches = new Batches<Parameters<LogStore["append"]>>(
    (chunks) => Promise.all(chunks.map((chunk) => logs.append(...chunk))),
    onFailure,
  );
  return { append: (...chunk) => batches.add(chunk), settled: () => batches.settled(), close: () => batches.close() };
}

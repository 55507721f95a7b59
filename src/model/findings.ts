import type { Place } from "./spec.ts";

/** What `ignoreFindings` takes. */
export const FINDING_CODES = [
  "skipped-join",
  "never-runs",
  "unknown-branch-target",
  "unknown-template-name",
  "unknown-pool",
  "unpaired-teardown",
  "depends-on-past-catchup",
  "moving-start-date",
  "hidden-retry-rule",
  "skip-every-error",
  "retry-without-retries",
  "retries-exceed-timeout",
] as const;
export type FindingCode = (typeof FINDING_CODES)[number];

/** Something in a DAG that is unlikely to do what its author meant. */
export interface Finding {
  /** A `load-error` is a file or DAG that did not load, and cannot be silenced. */
  code: FindingCode | "load-error";
  /** An error is certain, and fails `millrace check`. */
  severity: "error" | "warning";
  dagId: string | null;
  /** The tasks that it holds for; none when it is about the DAG. `place` is the first one's. */
  taskIds: string[];
  place: Place | null;
  /** The line at `place`, for a `load-error`. */
  sourceLine?: string | null;
  /** Whole sentences, which name the tasks. */
  message: string;
  /** The edit or command that mends it. Null where `message` says so. */
  fix: string | null;
}

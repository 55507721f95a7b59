import type { JsonObject } from "./spec.ts";

export interface PoolRecord {
  name: string;
  /** -1 for no limit. */
  slots: number;
  description: string | null;
}

export const REPROCESS_BEHAVIORS = ["none", "failed", "completed"] as const;
export type ReprocessBehavior = (typeof REPROCESS_BEHAVIORS)[number];

export interface BackfillRequest {
  dagId: string;
  /** Logical dates, both included. */
  from: number;
  to: number;
  reprocess: ReprocessBehavior;
  backwards: boolean;
  maxActiveRuns: number;
  conf: JsonObject | null;
  /** How many intervals the range holds. */
  total: number;
}

export interface BackfillRecord extends BackfillRequest {
  id: number;
  state: "running" | "paused" | "completed" | "cancelled";
  /** The last logical date that it has dealt with. */
  cursor: number | null;
  /** Intervals that it left alone, because they had a run that `reprocess` does not cover. */
  passedOver: number;
  createdBy: string;
  createdAt: number;
  endedAt: number | null;
}

export interface AssetEventRecord {
  /** Rises with each event. */
  id: number;
  asset: string;
  at: number;
  extra: JsonObject | null;
  /** Null for an event posted from outside. */
  source: { dagId: string; runId: string; taskId: string; mapIndex: number } | null;
}

/** One line of the audit log. */
export interface AuditRecord {
  at: number;
  actor: string;
  event: string;
  dagId: string | null;
  runId: string | null;
  taskId: string | null;
  detail: JsonObject | null;
}

export interface VariableRecord {
  key: string;
  value: string;
  description: string | null;
}

export interface ConnectionRecord {
  connId: string;
  connType: string;
  description: string | null;
  host: string | null;
  port: number | null;
  schema: string | null;
  login: string | null;
  password: string | null;
  extra: JsonObject | null;
}

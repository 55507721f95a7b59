import type { DagSpec, TaskSpec } from "./spec.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

export const DEFAULT_POOL = "default_pool";
export const DEFAULT_QUEUE = "default";

export const TASK_DEFAULTS: Omit<TaskSpec, "id"> = {
  kind: "task",
  operator: "task",
  upstream: [],
  inputs: {},
  group: null,
  mapping: null,
  triggerRule: "all_success",
  retries: 0,
  retryDelayMs: 5 * MINUTE_MS,
  retryBackoff: 1,
  maxRetryDelayMs: DAY_MS,
  retryJitter: 0,
  retryPolicy: null,
  maxLostReruns: 3,
  executionTimeoutMs: DAY_MS,
  dependsOnPast: false,
  waitForDownstream: false,
  taskCatchup: false,
  allowFailure: false,
  idempotent: null,
  pool: DEFAULT_POOL,
  poolSlots: 1,
  priorityWeight: 1,
  maxActiveTisPerDag: null,
  queue: DEFAULT_QUEUE,
  executor: null,
  pod: null,
  outlets: [],
  callbacks: {},
  ignoreDownstreamTriggerRules: true,
  setups: [],
  sensor: null,
  templates: {},
  ignoreFindings: [],
  doc: null,
  place: null,
};

export const DAG_DEFAULTS: Omit<DagSpec, "id" | "tasks"> = {
  schedule: { kind: "manual" },
  timezone: "UTC",
  startDate: null,
  endDate: null,
  catchup: false,
  maxActiveRuns: 16,
  maxActiveTasks: null,
  dagrunTimeoutMs: null,
  deadlineMs: null,
  runOutcome: "all",
  params: null,
  macros: [],
  isPausedUponCreation: null,
  callbacks: {},
  tags: [],
  description: null,
  ignoreFindings: [],
  mappings: [],
  groups: [],
  place: null,
};

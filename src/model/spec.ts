import type { TriggerRule } from "./states.ts";
import type { EncodedValue } from "./values.ts";

/** A place in a user's file. `file` is relative to the DAG folder; lines and columns start at 1. */
export interface Place {
  file: string;
  line: number | null;
  column: number | null;
}

/** The order of files and lines. What has no place comes first. */
export function byPlace({ place: a }: { place: Place | null }, { place: b }: { place: Place | null }): number {
  return (a?.file ?? "").localeCompare(b?.file ?? "") || (a?.line ?? 0) - (b?.line ?? 0);
}

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type JsonObject = { [key: string]: Json };

/** What the rules make of a task. A mapped task, or a `shell`, is of kind `task`. */
export type TaskKind = "task" | "branch" | "short_circuit" | "setup" | "teardown" | "sensor" | "check" | "empty";

export type TaskCallbackEvent = "success" | "failure" | "retry" | "skipped" | "warning";
export type DagCallbackEvent = "success" | "failure" | "deadline";

export const TASK_CALLBACK_OPTIONS = {
  success: "onSuccessCallback",
  failure: "onFailureCallback",
  retry: "onRetryCallback",
  skipped: "onSkippedCallback",
  warning: "onWarningCallback",
} as const satisfies Record<TaskCallbackEvent, string>;

export const EXECUTOR_NAMES = ["local", "bullmq", "kubernetes"] as const;
export type ExecutorName = (typeof EXECUTOR_NAMES)[number];

export const POLICY_ACTIONS = ["retry", "fail", "skip", "reschedule", "default"] as const;
export type PolicyAction = (typeof POLICY_ACTIONS)[number];

/** A task's output, or the field of it that `pick` named. */
export interface OutputRef {
  taskId: string;
  path: string[];
}

/** One thing that a policy rule matches. `ancestors` are a class's parents, nearest first. */
export type MatcherSpec =
  | { kind: "class"; name: string; ancestors: string[] }
  | { kind: "name"; name: string }
  | { kind: "predicate"; name: string };

export interface PolicyRuleSpec {
  exception: MatcherSpec[];
  action: PolicyAction;
  retryDelayMs: number | null;
  maxReschedules: number | null;
  rescheduleTimeoutMs: number | null;
  reason: string | null;
}

/** A retry policy as it is shown and linted. The policy itself runs in the task's process. */
export type PolicySpec =
  | { kind: "rules"; rules: PolicyRuleSpec[] }
  | { kind: "chain"; policies: PolicySpec[] }
  | { kind: "function"; name: string };

export interface SensorSpec {
  pokeIntervalMs: number;
  timeoutMs: number;
  softFail: boolean;
}

/** What a task changes in the Kubernetes executor's pod template. */
export interface PodSpec {
  image?: string;
  resources?: { requests?: Record<string, string>; limits?: Record<string, string> };
}

/** What a branch's body shows of the choices that it makes. It may always choose any one downstream, or none. */
export interface BranchReading {
  /** The lists of direct downstreams that are written out in it. */
  lists: string[][];
  /** What else it returns: nothing, a list that it puts together, or something that its text does not show. */
  rest: "none" | "list" | "unknown";
  /** Ids that it returns and that name no direct downstream. */
  unknownTargets: string[];
}

/** A variable, filter or test that a template uses and nothing defines. */
export interface UnknownName {
  field: string;
  name: string;
  nearest: string | null;
}

export interface TaskSpec {
  /** With its groups' ids in front, joined by dots. */
  id: string;
  kind: TaskKind;
  /** The method that declared it, for display: `task`, `map`, `shell`. */
  operator: string;
  /** Every direct upstream, once: from `after`, `inputs`, `over` and `setups`. */
  upstream: string[];
  inputs: Record<string, OutputRef>;
  /** The innermost group. */
  group: string | null;
  /** The mapping that multiplies it: its own, or that of the mapped group it is in. */
  mapping: string | null;
  triggerRule: TriggerRule;
  retries: number;
  retryDelayMs: number;
  /** What each retry's delay is multiplied by; 1 for no backoff. */
  retryBackoff: number;
  maxRetryDelayMs: number;
  /** From 0 to 1: the share of a delay that chance may take off. */
  retryJitter: number;
  retryPolicy: PolicySpec | null;
  maxLostReruns: number;
  executionTimeoutMs: number | null;
  dependsOnPast: boolean;
  waitForDownstream: boolean;
  taskCatchup: boolean;
  allowFailure: boolean;
  /** Null when the author has not said. */
  idempotent: boolean | null;
  pool: string;
  poolSlots: number;
  priorityWeight: number;
  maxActiveTisPerDag: number | null;
  queue: string;
  /** Null for the installation's default. */
  executor: ExecutorName | null;
  pod: PodSpec | null;
  /** Names of the assets that its success updates. */
  outlets: string[];
  /** How many callbacks each event has. */
  callbacks: Partial<Record<TaskCallbackEvent, number>>;
  /** For a short-circuit. */
  ignoreDownstreamTriggerRules: boolean;
  /** For a teardown. */
  setups: string[];
  branch?: BranchReading;
  sensor: SensorSpec | null;
  /** The source of each templated field. */
  templates: Record<string, string>;
  unknownNames?: UnknownName[];
  /** Codes of `check` findings that the author has silenced here. */
  ignoreFindings: string[];
  doc: string | null;
  place: Place | null;
}

/**
 * A list that multiplies one task, or every task of a mapped group. Mappings do not nest.
 * A source task is a direct upstream of the mapped task, or of each of the group's roots.
 */
export interface MappingSpec {
  id: string;
  over: OutputRef | { items: EncodedValue[] };
}

export interface GroupSpec {
  id: string;
  parent: string | null;
  mapped: boolean;
  doc: string | null;
}

export type AssetCondition = { asset: string } | { allOf: AssetCondition[] } | { anyOf: AssetCondition[] };

export type ScheduleSpec =
  | { kind: "manual" }
  | { kind: "once" }
  | { kind: "cron"; expression: string }
  | { kind: "cron_trigger"; expression: string }
  | { kind: "every"; everyMs: number }
  | { kind: "assets"; condition: AssetCondition };

/** All that the engine knows of a DAG: plain data, validated, with every default filled in. */
export interface DagSpec {
  id: string;
  schedule: ScheduleSpec;
  timezone: string;
  /** Like every time in the model, in milliseconds since the epoch. */
  startDate: number | null;
  /** Loaded at another time, the file gave another `startDate`. */
  startDateMoves?: true;
  endDate: number | null;
  catchup: boolean;
  maxActiveRuns: number;
  maxActiveTasks: number | null;
  dagrunTimeoutMs: number | null;
  deadlineMs: number | null;
  runOutcome: "all" | "leaves";
  /** Null without `params`. The JSON Schema is for forms; the user's own schema does the checking. */
  params: { jsonSchema: JsonObject | null } | null;
  macros: string[];
  isPausedUponCreation: boolean | null;
  callbacks: Partial<Record<DagCallbackEvent, number>>;
  tags: string[];
  description: string | null;
  ignoreFindings: string[];
  /** In topological order; ties keep the order of declaration. */
  tasks: TaskSpec[];
  mappings: MappingSpec[];
  groups: GroupSpec[];
  place: Place | null;
}

export const LISTENER_EVENTS = [
  "onTaskInstanceRunning",
  "onTaskInstanceSuccess",
  "onTaskInstanceFailed",
  "onTaskInstanceSkipped",
  "onDagRunRunning",
  "onDagRunSuccess",
  "onDagRunFailed",
] as const;
export type ListenerEvent = (typeof LISTENER_EVENTS)[number];

/** Why a file, or one DAG in it, could not be loaded. */
export interface LoadProblem {
  place: Place;
  dagId: string | null;
  message: string;
  /** The line at `place`, where it is known. */
  sourceLine: string | null;
  /** With no `dagId`: the DAGs that go on with their last good version because of it. */
  holdsBack?: string[];
}

/** What loading one file found. A DAG with a problem is left out of `dags`; the others stay. */
export interface FileDescription {
  dags: DagSpec[];
  /** The events of each exported listener, in the order of export. */
  listeners: ListenerEvent[][];
  problems: LoadProblem[];
  /** What a draft bundle read, by path relative to the DAG folder. A folder's ends in `/`; null is a missing one. */
  reads?: Record<string, string | null>;
}

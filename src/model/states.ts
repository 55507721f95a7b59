export const TASK_STATES = [
  "none",
  "scheduled",
  "queued",
  "running",
  "restarting",
  "up_for_retry",
  "up_for_reschedule",
  "success",
  "failed",
  "skipped",
  "upstream_failed",
  "removed",
] as const;
export type TaskState = (typeof TASK_STATES)[number];

export const FINAL_STATES = ["success", "failed", "skipped", "upstream_failed", "removed"] as const;
/** Only a clear or a mark changes one of these. */
export type FinalState = (typeof FINAL_STATES)[number];

/** A mapped task that has ended fared as the first of these that it has. */
export const WORST_FIRST: readonly FinalState[] = ["failed", "upstream_failed", "success", "skipped", "removed"];

/** States in which a try exists on an executor and holds its slots. */
export const LIVE_STATES = ["queued", "running", "restarting"] as const;

export const RUN_STATES = ["queued", "running", "success", "failed"] as const;
export type RunState = (typeof RUN_STATES)[number];

export const TRIGGER_RULES = [
  "all_success",
  "all_failed",
  "all_done",
  "all_skipped",
  "one_success",
  "one_failed",
  "one_done",
  "none_failed",
  "none_failed_min_one_success",
  "none_skipped",
  "always",
  "all_done_min_one_success",
  "all_done_setup_success",
] as const;
export type TriggerRule = (typeof TRIGGER_RULES)[number];

export function isFinal(state: TaskState): state is FinalState {
  return state === "success" || state === "skipped" || isFailure(state) || state === "removed";
}

export function isFailure(state: TaskState): state is "failed" | "upstream_failed" {
  return state === "failed" || state === "upstream_failed";
}

export function isLive(state: TaskState): boolean {
  return state === "queued" || state === "running" || state === "restarting";
}

/** What needs a person comes first, then what is under way, then what is done. */
const MOST_TELLING: TaskState[] = [
  "failed",
  "upstream_failed",
  "up_for_retry",
  "running",
  "restarting",
  "queued",
  "up_for_reschedule",
  "scheduled",
  "none",
  "success",
  "skipped",
];

/** The one state that stands for many instances. */
export function summedUpState(counts: Partial<Record<TaskState, number>>): TaskState {
  return MOST_TELLING.find((state) => counts[state]) ?? "removed";
}

/** A state as one character, so that a run's cells pack into a string. */
export function stateCode(state: TaskState): string {
  return TASK_STATES.indexOf(state).toString(36);
}

export function stateOfCode(code: string): TaskState | undefined {
  return TASK_STATES[Number.parseInt(code, 36)];
}

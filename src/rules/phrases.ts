import type { TaskState } from "../model/states.ts";

const MOST_NAMES = 5;

/** `a`, `a and b`, or `a, b, c, d, e and 12 more`. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, MOST_NAMES);
  const last = names.length > MOST_NAMES ? `${names.length - MOST_NAMES} more` : shown.pop();
  return shown.length === 0 ? (last ?? "") : `${shown.join(", ")} and ${last}`;
}

/** What follows a task's name to give its state: `failed`, `was skipped`, `is running`. */
export function statePhrase(state: TaskState): string {
  if (state === "success") return "succeeded";
  if (state === "failed") return "failed";
  if (state === "none") return "has not started";
  return state === "skipped" || state === "removed" ? `was ${state}` : `is ${state}`;
}

import type { TaskSpec } from "../../model/spec.ts";

/** What sets a task apart from a plain one, in a few words. */
export function traitsOf({ kind, operator, mapping, triggerRule }: TaskSpec): string {
  const role = ["branch", "setup", "teardown"].includes(kind) && kind !== operator && kind;
  const mapped = mapping !== null && operator !== "map" && "mapped";
  const rule = triggerRule !== "all_success" && kind !== "teardown" && triggerRule;
  return [operator !== "task" && operator, role, mapped, rule].filter(Boolean).join(", ");
}

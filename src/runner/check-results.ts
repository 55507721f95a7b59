import type { CheckResult } from "../model/runs.ts";
import { FailTask } from "../sdk/endings.ts";
import { shown } from "../sdk/shown.ts";
import { loggerOf } from "./run-context.ts";
import type { Attempt } from "./task-context.ts";

const FORM = "true, false or { ok, value }";

function resultOf([name, result]: [string, unknown]): CheckResult {
  const { ok, value = null } = typeof result === "boolean" ? { ok: result } : Object(result);
  if (typeof ok !== "boolean") throw new FailTask(`Check "${name}" must be ${FORM}, but is ${shown(result)}.`);
  const isPlain = value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
  if (isPlain) return { name, ok, value };
  return { name, ok, value: typeof value === "bigint" ? String(value) : shown(value) };
}

const label = ({ name, value }: CheckResult): string => (value === null ? name : `${name} (${value})`);

/** Keeps what a check returned with its try. If a condition does not hold, fails the task or leaves a warning. */
export function judgeChecks({ task, host }: Attempt, returned: unknown): void {
  const isRecord = typeof returned === "object" && returned !== null && !Array.isArray(returned);
  const checks = isRecord ? Object.entries(returned).map(resultOf) : [];
  if (checks.length === 0) {
    throw new FailTask(`A check must return named results, each ${FORM}, but this returned ${shown(returned)}.`);
  }
  const log = loggerOf(host);
  for (const check of checks) log[check.ok ? "info" : "warn"](`${check.ok ? "Passed" : "Failed"}:`, label(check));
  host.note({ checks });
  const failed = checks.filter((check) => !check.ok);
  if (failed.length === 0) return;
  const summary = `${failed.length} of ${checks.length} checks failed: ${failed.map(label).join(", ")}`;
  if (task.options.severity !== "warn") throw new FailTask(summary);
  host.note({ warning: summary });
}

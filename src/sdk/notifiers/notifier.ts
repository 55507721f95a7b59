import { instanceName } from "../../model/runs.ts";
import type { Callback, CallbackContext } from "../callbacks.ts";
import { type NotifierDefinition, withDefinition } from "../definition.ts";

/** In a test, a callback's context has this function, which is told a notifier's name in place of its sending. */
export const UNSENT = Symbol.for("millrace.unsent");

export type TestedContext = CallbackContext & { [UNSENT]?: (name: NotifierDefinition["name"]) => void };

/** A callback whose options are checked when its DAG loads, and not first on the night that it is needed. */
export function notifier(name: NotifierDefinition["name"], options: unknown, send: Callback): Callback {
  const call = (context: TestedContext): unknown => (context[UNSENT] ? context[UNSENT](name) : send(context));
  return withDefinition(call, { type: "notifier", name, options });
}

const HAPPENINGS: Partial<Record<CallbackContext["state"], string>> = {
  success: "succeeded",
  failed: "failed",
  skipped: "was skipped",
  up_for_retry: "failed and will be retried",
  running: "has started",
};

function happening({ event, state }: CallbackContext): string {
  if (event === "deadline") return "missed its deadline";
  return event === "warning" ? "raised a warning" : (HAPPENINGS[state] ?? `is ${state}`);
}

/** An event in words, as plain text. */
export interface Alert {
  headline: string;
  facts: string[];
  error: string | null;
}

export function alertOf(context: CallbackContext): Alert {
  const { dagId, runId, taskId, mapIndex, tryNumber, subject, reason, error } = context;
  const task = taskId === null ? null : instanceName({ taskId, mapIndex: mapIndex ?? -1 });
  const failedChecks = (context.checks ?? []).filter(({ ok }) => !ok);
  return {
    headline: `${subject === "task" ? `${dagId}.${task}` : dagId} ${happening(context)} (${context.ds})`,
    facts: [
      `Run: ${runId}`,
      ...(task === null ? [] : [`Task: ${task}${tryNumber ? `, try ${tryNumber}` : ""}`]),
      ...(reason === null ? [] : [`Reason: ${reason}`]),
      ...failedChecks.map(({ name, value }) => `Failed check: ${name}${value === null ? "" : ` (${value})`}`),
    ],
    error: error && `${error.name}: ${error.message}`,
  };
}

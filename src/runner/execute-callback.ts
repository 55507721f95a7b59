import type { CallbackRecord } from "../model/callbacks.ts";
import { invariant } from "../model/errors.ts";
import { TASK_CALLBACK_OPTIONS } from "../model/spec.ts";
import { dayIn } from "../model/time/zoned-time.ts";
import type { Callback, CallbackContext, Callbacks } from "../sdk/callbacks.ts";
import { inheritedOption, listOf } from "../sdk/definition.ts";
import { findDag, findTask, type LoadedFile } from "./loaded-file.ts";
import { connectionsOf, dataInterval, keyOf, loggerOf, variablesOf } from "./run-context.ts";
import { taskErrorOf } from "./task-error.ts";
import type { TryHost } from "./try-host.ts";

function functionOf(loaded: LoadedFile, { target, facts }: CallbackRecord): Callback | undefined {
  if (target.kind === "listener") {
    const listener = loaded.listeners[target.index]?.listener;
    return listener?.[target.event]?.bind(listener);
  }
  if (target.kind === "task") {
    const task = findTask(loaded, facts.dagId, target.taskId);
    return listOf(inheritedOption(task, TASK_CALLBACK_OPTIONS[target.event]) as Callbacks)[target.index];
  }
  const { options } = findDag(loaded, facts.dagId);
  const given = target.event === "deadline" ? options.deadline?.callback : options[TASK_CALLBACK_OPTIONS[target.event]];
  return listOf(given)[target.index];
}

export function subjectOf(target: CallbackRecord["target"]): CallbackContext["subject"] {
  return target.kind === "task" || target.event.startsWith("onTaskInstance") ? "task" : "run";
}

function contextOf({ id, target, facts }: CallbackRecord, host: TryHost): CallbackContext {
  const { logicalDate, intervalStart, intervalEnd, timezone, ...rest } = facts;
  return {
    ...rest,
    event: target.event,
    deliveryId: keyOf([facts.logUrl, id]),
    subject: subjectOf(target),
    logicalDate: new Date(logicalDate),
    dataInterval: dataInterval(intervalStart, intervalEnd),
    ds: dayIn(logicalDate, timezone),
    signal: host.signal,
    log: loggerOf(host),
    variable: variablesOf(host),
    connection: connectionsOf(host),
  };
}

/** Calls one callback or listener. Resolves to its error, which is also in its log, or to null. Never rejects. */
export async function executeCallback(
  loaded: LoadedFile,
  callback: CallbackRecord,
  host: TryHost,
  invoke = (call: Callback, context: CallbackContext): unknown => call(context),
): Promise<string | null> {
  try {
    const call = functionOf(loaded, callback);
    invariant(call, `${loaded.file} defines the same callbacks each time it is loaded`);
    await invoke(call, contextOf(callback, host));
    return null;
  } catch (thrown) {
    const { name, message, stack } = taskErrorOf(thrown, host.dagsFolder);
    host.write(`${stack ?? message}\n`);
    return `${name}: ${message}`;
  }
}

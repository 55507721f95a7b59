import { instanceName, isoTime } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import { TASK_STATES, type TaskState } from "../model/states.ts";
import { parseDate } from "../model/time/dates.ts";
import { type Duration, parseDuration } from "../model/time/duration.ts";
import type { TaskContext } from "./context.ts";
import { definitionOf } from "./definition.ts";
import { FailTask, NotReady, SkipTask } from "./endings.ts";
import { type Given, resolveGiven } from "./given.ts";
import { type KindCall, taskKind } from "./task-kind.ts";
import type { SensorOptions } from "./task-options.ts";

/** The options of `triggerDag`. Those of a sensor apply to `waitForCompletion`. */
export interface TriggerDagOptions<Context = TaskContext> extends SensorOptions {
  /** The new run's conf. */
  conf?: Given<JsonObject, Context>;
  /** The new run's logical date. Without one it is a side run, on that DAG's latest interval. */
  logicalDate?: Given<Date | string, Context>;
  /** The new run's id. */
  triggerRunId?: Given<string, Context>;
  /** Wait for the run to end, and fail if it does. Default `false`. */
  waitForCompletion?: boolean;
}

/** Another DAG's task, by its handle or its ids. A DAG, or its id alone, means the whole run. */
export type WaitTarget = string | { readonly dagId: string; readonly taskId?: string };

/** The options of `waitForTask`. */
export interface WaitForTaskOptions<Context = TaskContext> extends SensorOptions {
  /** Look this much before this run's logical date. */
  executionDelta?: Duration;
  /** The logical date to look at, in place of this run's. */
  logicalDate?: Given<Date | string, Context>;
  /** States that end the wait with a success. Default `["success"]`. */
  allowedStates?: readonly TaskState[];
  /** States that fail this task at once. By default it keeps waiting, since the other may yet be cleared. */
  failedStates?: readonly TaskState[];
  /** States that skip this task. */
  skippedStates?: readonly TaskState[];
}

async function logicalDateOf(call: KindCall<unknown, WaitForTaskOptions>): Promise<number | undefined> {
  const date = await resolveGiven(call.options.logicalDate, call.ctx);
  return date === undefined ? undefined : parseDate(date, call.definition.dag.options.timezone ?? "UTC").from;
}

const because = (reason: string | null | undefined): string => (reason ? `: ${reason}` : "");

async function trigger(call: KindCall<unknown, TriggerDagOptions>, dagId: string): Promise<string> {
  const { options, ctx, services } = call;
  const { runId, created } = await services.triggerRun({
    commandId: `trigger-${ctx.idempotencyKey}`,
    dagId,
    actor: `${ctx.dagId}.${instanceName(ctx)}`,
    logicalDate: await logicalDateOf(call),
    runId: await resolveGiven(options.triggerRunId, ctx),
    conf: await resolveGiven(options.conf, ctx),
  });
  // Or else a fixed id would start a run on the first day, and pass for one on each day after.
  if (!created && options.triggerRunId !== undefined) {
    throw new FailTask(
      `${dagId} already has run ${runId}. Give triggerRunId a new value for each run, or leave it out.`,
    );
  }
  ctx.log.info(created ? `Triggered run ${runId} of ${dagId}` : `${dagId} already has that interval's run, ${runId}`);
  return runId;
}

export const triggerDagKind = taskKind<string | { dagId: string }, TriggerDagOptions, { runId: string }>({
  name: "triggerDag",
  sensor: true,
  options: (z) => ({
    conf: z.union([z.record(z.string(), z.json()), z.function()], "a JSON object or a function").optional(),
    logicalDate: z.union([z.string(), z.date(), z.function()], "a date or a function").optional(),
    triggerRunId: z.union([z.string(), z.function()], "a string or a function").optional(),
    waitForCompletion: z.boolean().optional(),
  }),
  body: (z) => z.union([z.string().min(1), z.object({ dagId: z.string() })], "a DAG or its id"),
  async run(call) {
    const { body, options, ctx, services } = call;
    const dagId = typeof body === "string" ? body : body.dagId;
    // The command's id covers a crash right after the trigger; `once` outlasts the record of commands.
    const runId = await ctx.once("triggerDag", () => trigger(call, dagId));
    const run = `run ${runId} of ${dagId}`;
    if (!options.waitForCompletion) return { runId };
    const found = await services.stateOf({ dagId, runId });
    if (found === null) throw new FailTask(`${run} has been deleted. Clear this task with --reset-once for a new one.`);
    if (found.state === "failed") throw new Error(`${run} failed${because(found.reason)}`);
    if (found.state !== "success") throw new NotReady(`${run} is ${found.state}`);
    return { runId };
  },
});

export const waitForTaskKind = taskKind<WaitTarget, WaitForTaskOptions, { state: string }>({
  name: "waitForTask",
  sensor: true,
  options: (z, { duration }) => ({
    executionDelta: duration.optional(),
    logicalDate: z.union([z.string(), z.date(), z.function()], "a date or a function").optional(),
    allowedStates: z.array(z.enum(TASK_STATES)).min(1).optional(),
    failedStates: z.array(z.enum(TASK_STATES)).optional(),
    skippedStates: z.array(z.enum(TASK_STATES)).optional(),
  }),
  body: (z) =>
    z.union(
      [
        z.string().min(1),
        z.custom((target) => definitionOf(target) !== undefined && "dagId" in Object(target)),
        z.strictObject({ dagId: z.string(), taskId: z.string().optional() }),
      ],
      "a task, a DAG or { dagId, taskId }",
    ),
  async run(call) {
    const { body, options, request, services } = call;
    const { dagId, taskId } = typeof body === "string" ? { dagId: body, taskId: undefined } : body;
    const logicalDate =
      ((await logicalDateOf(call)) ?? request.logicalDate) - parseDuration(options.executionDelta ?? 0);
    const found = await services.stateOf({ dagId, taskId, logicalDate });
    if (found === null) throw new NotReady(`${dagId} has no run for ${isoTime(logicalDate)}`);
    const subject = taskId === undefined ? dagId : `${dagId}.${taskId}`;
    const status = `${subject} for ${isoTime(logicalDate)} is ${found.state}${because(found.reason)}`;
    if (options.failedStates?.includes(found.state)) throw new (options.softFail ? SkipTask : FailTask)(status);
    if (options.skippedStates?.includes(found.state)) throw new SkipTask(status);
    if (!(options.allowedStates ?? ["success"]).includes(found.state)) throw new NotReady(status);
    return { state: found.state };
  },
});

import { randomBytes } from "node:crypto";
import type { CommandResult, RunRequest } from "../model/commands.ts";
import { invariant, UserError } from "../model/errors.ts";
import { type RunRecord, runIdFor } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import type { Interval, Tick } from "../model/timetable.ts";
import { timetableOf } from "../rules/timetable.ts";
import { acceptConf } from "./conf.ts";
import type { Context } from "./context.ts";
import { findRunnableDag } from "./dags.ts";
import { runById } from "./runs.ts";
import { completeTicks, type DateInput, dateRange, tickFor } from "./schedule.ts";

/** Keeps each command, and so each of the engine's turns, short. */
const RUNS_PER_COMMAND = 500;
const INSTANCES_PER_COMMAND = 50_000;

export interface TriggerInput {
  dagId: string;
  /** Left out for a side run on the latest complete interval. */
  date?: DateInput;
  /** Takes the place of `date`, for a side run on an interval that the schedule need not have. */
  interval?: Interval;
  runId?: string;
  conf?: JsonObject | null;
  /** Makes asking again harmless. */
  commandId?: string;
  /** A task asks, and may wait for the run: a pause holds it, and an engine that runs only some runs takes it on. */
  byTask?: boolean;
}

export interface RangeInput extends Pick<TriggerInput, "dagId" | "conf"> {
  start: DateInput;
  end: DateInput;
}

function checkRunId(runId: string): void {
  if (!/^[\w.~:+-]{1,250}$/.test(runId) || /^\.+$/.test(runId)) {
    throw new UserError(
      `${JSON.stringify(runId)} cannot be a run id. Use up to 250 letters, digits and characters from "_.~:+-".`,
    );
  }
  const reserved = /^(scheduled|backfill|asset_triggered)__/.exec(runId)?.[0];
  if (reserved) throw new UserError(`Run ids that start with "${reserved}" are Millrace's own. Choose another.`);
}

function sideRun(tick: Tick, now: number): RunRequest {
  // Two people may trigger in the same millisecond.
  const runId = `${runIdFor("manual", now)}_${randomBytes(4).toString("hex")}`;
  return { tick: { ...tick, runAfter: now }, side: true, runId };
}

/** Makes one run. If its interval or its id has a run already, that one is returned as it is. */
export async function triggerRun(context: Context, input: TriggerInput): Promise<{ run: RunRecord; created: boolean }> {
  const { dagId, date, interval, runId, byTask = false } = input;
  if (runId !== undefined) checkRunId(runId);
  const { version, spec } = await findRunnableDag(context, dagId);
  const now = context.clock.now();
  const tick = date === undefined ? timetableOf(spec).latest(now) : tickFor(spec, date);
  const conf = await acceptConf(context, version, input.conf);
  const ownsInterval = date !== undefined && interval === undefined && conf === null && tick.end <= now;
  const request = ownsInterval ? { tick, side: false } : sideRun({ ...tick, ...interval }, now);
  const runs = [{ ...request, runId: runId ?? request.runId }];
  const [made] = await context.send({ type: "create_runs", dagId, runs, conf, watch: byTask, byTask }, input.commandId);
  invariant(made, "a run is returned for each request");
  return { run: await runById(context, dagId, made.runId), created: made.created };
}

/** Like `triggerRun`, but refuses when the run exists. */
export async function triggerNewRun(context: Context, input: TriggerInput): Promise<RunRecord> {
  const { run, created } = await triggerRun(context, input);
  if (created) return run;
  throw new UserError(
    `DAG "${run.dagId}" already has that run: ${run.runId}, which is ${run.state}. ` +
      `To run it again: millrace tasks clear ${run.dagId} --run-id ${run.runId}`,
    "conflict",
  );
}

/** Makes the run of each complete interval in a range, oldest first. With conf, they are side runs. */
export async function triggerRange(context: Context, input: RangeInput): Promise<CommandResult<"create_runs">> {
  const { dagId } = input;
  const { version, spec } = await findRunnableDag(context, dagId);
  const { from, to } = dateRange(spec.timezone, input.start, input.end);
  const ticks = completeTicks(context, spec, from, to);
  const conf = await acceptConf(context, version, input.conf);
  const made: CommandResult<"create_runs"> = [];
  const batch = Math.min(RUNS_PER_COMMAND, Math.ceil(INSTANCES_PER_COMMAND / spec.tasks.length));
  for (let first = 0; first < ticks.length; first += batch) {
    const runs = ticks
      .slice(first, first + batch)
      .map((tick) => (conf === null ? { tick, side: false } : sideRun(tick, context.clock.now())));
    made.push(...(await context.send({ type: "create_runs", dagId, runs, conf, watch: false })));
  }
  return made;
}

import { inspect } from "node:util";
import { wholeNumber } from "../../app/setting-values.ts";
import { UserError } from "../../model/errors.ts";
import { type InstanceRecord, instanceName } from "../../model/runs.ts";
import { decodeValue } from "../../model/values.ts";
import type { Context } from "../../operations/context.ts";
import { findDag, versionOf } from "../../operations/dags.ts";
import { plainJson } from "../../operations/outputs.ts";
import { findRun } from "../../operations/runs.ts";
import { findInstance, findTry, isTryOpen, readLog, triesOf } from "../../operations/tries.ts";
import { command } from "../command.ts";
import { aliased, flag, mapIndex, option, output } from "../options.ts";
import { jsonText, printRows, timeField } from "../rows.ts";
import type { Session } from "../session.ts";
import { note, outputClosed, print, printExactly, printStream } from "../terminal.ts";

interface InstanceInput {
  dagId: string;
  taskId: string;
  dateOrRunId: string;
  mapIndex: number | undefined;
}

async function named(session: Session, input: InstanceInput): Promise<{ context: Context; instance: InstanceRecord }> {
  const context = await session.context();
  const run = await findRun(context, input.dagId, input.dateOrRunId);
  return { context, instance: await findInstance(context, run, input.taskId, input.mapIndex) };
}

const list = command(
  "tasks list <dag_id>",
  { summary: "List a DAG's tasks, upstream first", examples: ["tasks list orders"], options: { output } },
  async ({ dagId, output }, session) => {
    const rows = (await findDag(await session.context(), dagId)).spec.tasks.map((task) => ({
      task_id: task.id,
      operator: task.operator,
      trigger_rule: task.triggerRule,
      retries: task.retries,
      pool: task.pool,
      upstream_task_ids: task.upstream,
    }));
    await printRows(output, rows);
  },
);

const state = command(
  "tasks state <dag_id> <task_id> <date_or_run_id>",
  { summary: "Print a task instance's state", examples: ["tasks state orders load 2026-03-09"], options: { mapIndex } },
  async (input, session) => print((await named(session, input)).instance.state),
);

const statesForDagRun = command(
  "tasks states-for-dag-run <dag_id> <date_or_run_id>",
  {
    summary: "List a run's task instances, with the reason for each state",
    examples: ["tasks states-for-dag-run orders 2026-03-09"],
    options: { output },
  },
  async ({ dagId, dateOrRunId, output }, session) => {
    const context = await session.context();
    const run = await findRun(context, dagId, dateOrRunId);
    const { tasks } = (await versionOf(context, run.version)).spec;
    const places = new Map(tasks.map(({ id }, index) => [id, index]));
    const place = ({ taskId }: InstanceRecord): number => places.get(taskId) ?? tasks.length;
    const instances = (await context.store.instances.list({ runKeys: [run.key] })).sort((a, b) => place(a) - place(b));
    const rows = instances.map((instance) => ({
      dag_id: dagId,
      run_id: run.runId,
      logical_date: timeField(run.logicalDate),
      task_id: instance.taskId,
      map_index: instance.mapIndex,
      label: instance.report?.label ?? null,
      state: instance.state,
      try_number: instance.tryNumber,
      reason: instance.reason,
      retry_reason: instance.report?.retryReason ?? null,
      start_date: timeField(instance.startDate),
      end_date: timeField(instance.endDate),
      checks: instance.report?.checks?.map((check) => ({ ...check })) ?? null,
    }));
    const mapped = instances.some((instance) => instance.mapIndex >= 0) ? (["map_index", "label"] as const) : [];
    await printRows(output, rows, {
      columns: ["task_id", ...mapped, "state", "try_number", "start_date", "end_date", "reason"],
    });
  },
);

const tries = command(
  "tasks tries <dag_id> <task_id> <date_or_run_id>",
  {
    summary: "List a task instance's tries, with their errors",
    examples: ["tasks tries orders load 2026-03-09"],
    options: { mapIndex, output },
  },
  async (input, session) => {
    const { context, instance } = await named(session, input);
    const rows = (await triesOf(context, instance)).map(({ tryNumber, state, reason, startDate, endDate, report }) => ({
      try_number: tryNumber,
      state,
      start_date: timeField(startDate),
      end_date: timeField(endDate),
      reason,
      retry_reason: report?.retryReason ?? null,
      error: report?.error?.message ?? null,
      window_start: timeField(report?.window?.start),
      window_end: timeField(report?.window?.end),
    }));
    const empty = `${instanceName(instance)} has had no try.`;
    await printRows(input.output, rows, {
      columns: ["try_number", "state", "start_date", "end_date", "reason"],
      empty,
    });
  },
);

const logs = command(
  "tasks logs <dag_id> <task_id> <date_or_run_id>",
  {
    summary: "Print a try's log",
    examples: ["tasks logs orders load 2026-03-09", "tasks logs orders load 2026-03-09 --try 1"],
    options: {
      tryNumber: aliased(option("--try <number>", "By default, the latest", wholeNumber(1)), "--try-number"),
      follow: flag("-f, --follow", "Wait for the try to start, and go on until it ends"),
      mapIndex,
    },
  },
  async (input, session) => {
    const { follow, tryNumber } = input;
    let { context, instance } = await named(session, input);
    await context.until(async () => {
      const { runKey, taskId, mapIndex } = instance;
      [instance = instance] = await context.store.instances.list({ runKeys: [runKey], taskIds: [taskId], mapIndex });
      const isComing = tryNumber === undefined && ["none", "scheduled"].includes(instance.state);
      return !follow || !isComing || (await context.store.leader()) === undefined;
    });
    const found = await findTry(context, instance, tryNumber);
    if (tryNumber === undefined && found.tryNumber > 1)
      note(["dim", `Try ${found.tryNumber}. --try shows an earlier one.`]);
    await printStream(readLog(context, found, { follow, signal: outputClosed }));
    if (follow && !outputClosed.aborted && (await isTryOpen(context, found))) {
      note("The try has not ended, but no scheduler is running.");
    }
  },
);

const taskOutput = command(
  "tasks output <dag_id> <task_id> <date_or_run_id>",
  {
    summary: "Print what a task instance returned, as JSON",
    details: "A Date, bigint or NaN is written as text, a Set as a list, a Map as an object, and bytes as base64.",
    examples: ["tasks output orders extract 2026-03-09"],
    options: { mapIndex, typed: flag("--typed", "Print it as JavaScript does, with its types") },
  },
  async (input, session) => {
    const { context, instance } = await named(session, input);
    const { runKey, taskId, mapIndex, state } = instance;
    const [stored] = await context.store.instances.outputs({ runKeys: [runKey], taskIds: [taskId], mapIndex });
    if (stored === undefined && state !== "success") {
      throw new UserError(`Task "${instanceName(instance)}" has no output: its state is ${state}.`, "not_found");
    }
    const value = decodeValue(stored?.value);
    if (input.typed) print(inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null }));
    else await printExactly(jsonText(plainJson(value)));
  },
);

export const commands = [list, state, statesForDagRun, tries, logs, taskOutput];

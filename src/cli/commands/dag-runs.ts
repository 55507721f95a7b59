import { oneOf, wholeNumber } from "../../app/setting-values.ts";
import type { RunRecord } from "../../model/runs.ts";
import { RUN_STATES } from "../../model/states.ts";
import { findDag } from "../../operations/dags.ts";
import { findRun } from "../../operations/runs.ts";
import { dateRange } from "../../operations/schedule.ts";
import { command } from "../command.ts";
import { noteWhoRunsIt, warnOfBrokenFile } from "../notices.ts";
import { aliased, conf, endDate, flag, option, output, startDate } from "../options.ts";
import { type Format, printRows, timeField } from "../rows.ts";
import { print } from "../terminal.ts";

function printRuns(format: Format, runs: RunRecord[], empty?: string): Promise<void> {
  const rows = runs.map((run) => ({
    dag_id: run.dagId,
    run_id: run.runId,
    state: run.state,
    logical_date: timeField(run.logicalDate),
    data_interval_start: timeField(run.intervalStart),
    data_interval_end: timeField(run.intervalEnd),
    run_after: timeField(run.runAfter),
    start_date: timeField(run.startDate),
    end_date: timeField(run.endDate),
    run_type: run.type,
    reason: run.reason,
    conf: run.conf ?? {},
    triggered_by: run.triggeredBy,
    backfill_id: run.backfillId,
  }));
  return printRows(format, rows, {
    columns: ["run_id", "state", "logical_date", "start_date", "end_date", "reason"],
    empty,
  });
}

const listRuns = command(
  "dags list-runs <dag_id>",
  {
    summary: "List a DAG's runs, newest first",
    examples: ["dags list-runs orders --state failed", "dags list-runs orders -s 2026-03-01 -e 2026-03-31 -o json"],
    options: {
      start: startDate,
      end: endDate,
      state: option("--state <state>", `Only runs in this state: ${RUN_STATES.join(", ")}`, oneOf(RUN_STATES)),
      noBackfill: flag("--no-backfill", "Leave out the runs of backfills"),
      limit: option("-n, --limit <count>", "Only the newest so many", wholeNumber(1)),
      output,
    },
  },
  async ({ dagId, start, end, state, noBackfill, limit, output }, session) => {
    const context = await session.context();
    const range = dateRange((await findDag(context, dagId)).spec.timezone, start, end);
    const filter = { dagId, ...range, states: state && [state], backfillId: noBackfill ? null : undefined };
    await printRuns(
      output,
      await context.store.runs.list(filter, { newestFirst: true, limit }),
      `${dagId} has no such runs.`,
    );
  },
);

const trigger = command(
  "dags trigger <dag_id>",
  {
    summary: "Make a run for the scheduler, without waiting for it",
    examples: ["dags trigger orders", `dags trigger orders -l 2026-03-09 -c '{"region": "us"}'`],
    options: {
      date: aliased(
        option("-l, --logical-date <date>", "By default, the latest complete interval"),
        "--date",
        "--exec-date",
      ),
      conf,
      runId: option("-r, --run-id <id>", "The new run's id"),
      output,
    },
  },
  async ({ dagId, date, conf, runId, output }, session) => {
    const { triggerNewRun } = await import("../../operations/trigger.ts");
    const context = await session.context();
    await warnOfBrokenFile(session, context, dagId);
    const run = await triggerNewRun(context, { dagId, date, conf, runId });
    await printRuns(output, [run]);
    await noteWhoRunsIt(session, context, ["run", dagId, "--run-id", run.runId]);
  },
);

const state = command(
  "dags state <dag_id> <date_or_run_id>",
  { summary: "Print a run's state", examples: ["dags state orders 2026-03-09"] },
  async ({ dagId, dateOrRunId }, session) => print((await findRun(await session.context(), dagId, dateOrRunId)).state),
);

export const commands = [listRuns, trigger, state];

import { wholeNumber } from "../../app/setting-values.ts";
import { describeSchedule } from "../../model/text/describe-schedule.ts";
import { parseDate } from "../../model/time/dates.ts";
import { deleteDag, findDag, importErrors, problemsOf, setPaused } from "../../operations/dags.ts";
import { nextTicks } from "../../operations/schedule.ts";
import { type CliCommand, command } from "../command.ts";
import { confirm } from "../confirm.ts";
import { option, output, withDefault, yes } from "../options.ts";
import { printRows, timeField } from "../rows.ts";
import { note, print } from "../terminal.ts";
import { counted, placeText, showProblem } from "../wording.ts";

const list = command(
  "dags list",
  { summary: "List the DAGs", examples: ["dags list", "dags list -o json"], options: { output } },
  async ({ output }, session) => {
    const context = await session.context();
    const problems = await importErrors(context);
    const dags = (await context.store.catalog.dags()).filter(({ stale }) => !stale);
    const rows = dags.map((dag) => ({
      dag_id: dag.dagId,
      fileloc: placeText(session.settings.dags, { file: dag.file, line: null, column: null }),
      schedule: describeSchedule(dag.schedule),
      timezone: dag.timezone,
      is_paused: dag.paused,
      has_import_errors: problemsOf(dag, problems).length > 0,
      tags: dag.tags,
      description: dag.description,
    }));
    const empty = `There are no DAGs in ${session.settings.dags}.`;
    await printRows(output, rows, { columns: ["dag_id", "fileloc", "schedule", "is_paused", "tags"], empty });
    const files = new Set(problems.map(({ place }) => place.file)).size;
    if (files > 0)
      note(["yellow", `${counted(files, "file")} did not load. "millrace dags list-import-errors" says why.`]);
  },
);

const listImportErrors = command(
  "dags list-import-errors",
  {
    summary: "Show why DAG files did not load",
    details: "Exits with 1 if there is any.",
    examples: ["dags list-import-errors"],
    options: { output },
  },
  async ({ output }, session) => {
    const problems = await importErrors(await session.context({ dags: "retry" }));
    const folder = session.settings.dags;
    if (output === "table" && problems.length > 0) {
      for (const problem of problems) showProblem(folder, problem, print);
    } else {
      const rows = problems.map(({ place, dagId, message }) => ({
        filepath: placeText(folder, { ...place, line: null, column: null }),
        line: place.line,
        column: place.column,
        dag_id: dagId,
        error: message,
      }));
      await printRows(output, rows, { empty: "Every file loaded." });
    }
    return problems.length > 0 ? 1 : 0;
  },
);

const nextExecution = command(
  "dags next-execution <dag_id>",
  {
    summary: "Show the runs that the schedule will make next",
    examples: ["dags next-execution orders -n 5", "dags next-execution orders --now 2026-03-28 -n 3"],
    options: {
      count: withDefault(option("-n, --num-executions <count>", "How many", wholeNumber(1, 100_000)), "1"),
      now: option("--now <date>", "Answer as if it were this time"),
      output,
    },
  },
  async ({ dagId, count, now, output }, session) => {
    const context = await session.context();
    const dag = await findDag(context, dagId);
    const time = now === undefined ? context.clock.now() : parseDate(now, dag.spec.timezone).from;
    const rows = nextTicks(dag, count, time).map(({ start, end, runAfter }) => ({
      logical_date: timeField(start),
      data_interval_start: timeField(start),
      data_interval_end: timeField(end),
      run_after: timeField(runAfter),
    }));
    const empty = `The schedule (${describeSchedule(dag.spec.schedule)}) makes no more runs by time.`;
    await printRows(output, rows, { columns: ["data_interval_start", "data_interval_end", "run_after"], empty });
    if (dag.record.paused) note(["yellow", `${dagId} is paused, so none is made until it is unpaused.`]);
  },
);

function pausing(verb: "pause" | "unpause", summary: string): CliCommand {
  return command(
    `dags ${verb} <dag_id>`,
    { summary, examples: [`dags ${verb} orders`], options: { yes: { ...yes, description: "Has no effect" }, output } },
    async ({ dagId, output }, session) => {
      await setPaused(await session.context(), dagId, verb === "pause");
      await printRows(output, [{ dag_id: dagId, is_paused: verb === "pause" }]);
    },
  );
}

const remove = command(
  "dags delete <dag_id>",
  {
    summary: "Delete a DAG's runs, logs and history",
    details: "If a file still defines it, it comes back as a new DAG.",
    examples: ["dags delete orders --yes"],
    options: { yes },
  },
  async ({ dagId, yes }, session) => {
    const context = await session.context();
    const { record } = await findDag(context, dagId);
    const runs = counted(await context.store.runs.count({ dagId }), "run");
    await confirm(`Delete ${dagId} with its ${runs} and their logs?`, yes);
    await deleteDag(context, dagId);
    note(`Deleted ${dagId} and its ${runs}.`);
    if (!record.stale) note(`${record.file} still defines it, so it comes back as a new DAG unless you remove that.`);
  },
);

export const commands = [
  list,
  listImportErrors,
  nextExecution,
  pausing("pause", "Make no more runs, and hold those that are unfinished"),
  pausing("unpause", "Let a paused DAG go on"),
  remove,
];

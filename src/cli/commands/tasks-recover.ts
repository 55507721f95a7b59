import { oneOf } from "../../app/setting-values.ts";
import { UserError } from "../../model/errors.ts";
import { clearTasks, previewClear } from "../../operations/clear.ts";
import type { Context } from "../../operations/context.ts";
import { markRun, markTasks, previewMark } from "../../operations/mark.ts";
import { resolveSelection, type SelectionInput } from "../../operations/selection.ts";
import { command, type Values } from "../command.ts";
import { confirm } from "../confirm.ts";
import { noteWhoRunsIt, warnOfBrokenFile } from "../notices.ts";
import { endDate, flag, mapIndex, option, output, startDate, wait, yes } from "../options.ts";
import { carryOut } from "../plans.ts";
import { printRows } from "../rows.ts";
import { note } from "../terminal.ts";
import { counted, runLine } from "../wording.ts";

const selecting = {
  taskPattern: option("-t, --task-regex <regex>", "Only the tasks in whose id this is found"),
  mapIndex,
  start: startDate,
  end: endDate,
  date: option("--date <date>", "The same as -s and -e with one date"),
  runId: option("--run-id <id>", "Only this run"),
  upstream: flag("-u, --upstream", "Also the tasks above those"),
  downstream: flag("-d, --downstream", "Also the tasks below those"),
  past: flag("--past", "Also the same tasks in earlier runs"),
  future: flag("--future", "Also the same tasks in later runs"),
};

const asking = { yes, dryRun: flag("--dry-run", "List the selection on standard output, and change nothing"), output };

function selectionOf(input: Values<typeof selecting> & { dagId: string }): SelectionInput {
  const { dagId, taskPattern, mapIndex, date, runId, upstream, downstream, past, future } = input;
  if (date !== undefined && (input.start ?? input.end) !== undefined) {
    throw new UserError("--date names one date, and -s and -e a range. Give one or the other.");
  }
  const { start = date, end = date } = input;
  const runIds = runId === undefined ? undefined : [runId];
  return { dagId, taskPattern, mapIndex, start, end, runIds, upstream, downstream, past, future };
}

const clear = command(
  "tasks clear <dag_id>",
  {
    summary: "Run task instances again, on the newest code",
    details: "It lists the selection with any warnings, and asks. A running try is stopped first.",
    examples: [
      "tasks clear orders -t '^load$' --downstream --date 2026-03-09",
      "tasks clear orders -s 2026-03-01 -e 2026-03-31 --only-failed --yes --wait",
    ],
    options: {
      ...selecting,
      onlyFailed: flag("-f, --only-failed", "Only those that are failed or upstream_failed"),
      onlyRunning: flag("-r, --only-running", "Only those that are running"),
      resetOnce: flag("--reset-once", "Also forget what once() remembers, and renew the idempotency key"),
      ...asking,
      wait,
    },
  },
  async (input, session) => {
    const { dagId, onlyFailed, onlyRunning, resetOnce } = input;
    const request = { ...selectionOf(input), onlyFailed, onlyRunning, resetOnce };
    const app = await session.app({ scope: input.wait ? "watched" : "commands" });
    const context = app.context();
    await warnOfBrokenFile(session, context, dagId);
    const { runs } = await carryOut(input, {
      question: (what) => `Clear ${what}?`,
      done: (what) => `Cleared ${what}.`,
      preview: () => previewClear(context, request),
      apply: () => clearTasks(context, request),
    });
    const [first, second] = runs;
    if (first === undefined) return 0;
    const resume = second === undefined ? ["run", dagId, "--run-id", first.runId] : ["start", "--until-idle"];
    if (!input.wait) return noteWhoRunsIt(session, context, resume);
    const { seeThrough } = await import("../follow/see-through.ts");
    const work = { dagId, keys: runs.map(({ key }) => key) };
    return (await seeThrough(session, app, work, `To resume: ${session.suggest(...resume)}`)).status;
  },
);

async function markRuns(
  context: Context,
  selection: SelectionInput,
  state: "success" | "failed" | "skipped",
  { yes, dryRun, output }: Values<typeof asking>,
): Promise<void> {
  if (state === "skipped" || selection.upstream || selection.downstream || selection.past || selection.future) {
    throw new UserError("A run is marked success or failed, with no -u, -d, --past or --future. Name tasks with -t.");
  }
  const { dagId, runIds, from, to } = await resolveSelection(context, selection);
  const runs = await context.store.runs.list({ dagId, runIds, from, to });
  if (runs.length === 0) throw new UserError(`DAG "${dagId}" has no run at those dates.`, "not_found");
  if (dryRun)
    return printRows(
      output,
      runs.map((run) => ({ dag_id: dagId, run_id: run.runId, state: run.state })),
    );
  for (const run of yes ? [] : runs) note("  ", ...runLine(run));
  await confirm(`Mark ${counted(runs.length, "run")} ${state}?`, yes);
  for (const { runId } of runs) note(...runLine(await markRun(context, dagId, runId, state)));
}

const mark = command(
  "tasks mark <dag_id> <state>",
  {
    summary: "Set task instances, or without -t whole runs, to success, failed or skipped",
    details:
      "Marking a task success clears the failed tasks below it. Marking a run failed stops it, and only teardowns still run.",
    examples: ["tasks mark orders success -t '^load$' --date 2026-03-09", "tasks mark orders failed --date 2026-03-09"],
    options: { ...selecting, ...asking },
  },
  async (input, session) => {
    const state = oneOf(["success", "failed", "skipped"])(input.state);
    const selection = selectionOf(input);
    if ((selection.runIds ?? selection.start ?? selection.end) === undefined) {
      throw new UserError("Say in which runs, with --date, --run-id, or -s and -e.");
    }
    const context = await session.context();
    if (selection.taskPattern === undefined) return markRuns(context, selection, state, input);
    await carryOut(input, {
      question: (what) => `Mark ${what} ${state}?`,
      done: (what) => `Marked ${what} ${state}.`,
      preview: () => previewMark(context, { ...selection, state }),
      apply: () => markTasks(context, { ...selection, state }),
    });
  },
);

export const commands = [clear, mark];

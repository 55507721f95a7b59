import type { EngineScope } from "../../model/engine.ts";
import { isUserError, UserError } from "../../model/errors.ts";
import type { RunRecord } from "../../model/runs.ts";
import { summedUpState } from "../../model/states.ts";
import { nearestName } from "../../model/text/nearest-name.ts";
import { parseDate } from "../../model/time/dates.ts";
import type { Tick } from "../../model/timetable.ts";
import type { Why } from "../../model/views.ts";
import type { Context } from "../context.ts";
import { type FoundDag, findTask, importErrors, problemsOf } from "../dags.ts";
import { runByDate, runById } from "../runs.ts";
import { tickFor } from "../schedule.ts";
import { type Account, because, stuck, whyOf } from "./account.ts";
import { Inquiry } from "./inquiry.ts";
import { taskPattern } from "./resume.ts";
import { explainEach, explainRun, tally } from "./run.ts";
import { explainProblems, explainSchedule } from "./schedule.ts";
import { explainCell } from "./waiting.ts";

/** With neither `runId` nor `date`, it is about the run that matters most now, and about the next. */
export interface Question {
  dagId: string;
  taskId?: string;
  mapIndex?: number;
  runId?: string;
  date?: string;
}

async function explainTask(inquiry: Inquiry, record: RunRecord, taskId: string, mapIndex = -1): Promise<Account> {
  const run = await inquiry.sample(record, mapIndex);
  const cells = run.cellsOfTask(taskId);
  if (cells.length === 0) {
    findTask((await inquiry.dag(record.dagId)).spec, taskId);
    const command = ["tasks", "clear", record.dagId, "--run-id", record.runId, "-t", taskPattern([taskId])];
    const text = `${taskId} is not in run ${record.runId}: the run keeps the code that it was made with`;
    return stuck("outdated", text, { advice: "To move the run to the newest code:", command });
  }
  const asked = cells.find((cell) => cell.record.mapIndex === mapIndex);
  if (asked !== undefined) return explainCell(inquiry, asked);
  if (mapIndex >= 0)
    throw new UserError(`Task "${taskId}" has no instance at map index ${mapIndex} in that run.`, "not_found");

  const counts = run.counts.filter((one) => one.taskId === taskId);
  const text = `${taskId} is mapped (${tally(counts)})`;
  const notable = cells.filter((cell) => cell.record.state !== "success");
  const first = summedUpState(Object.fromEntries(notable.map((cell) => [cell.record.state, 1])));
  const ordered = notable.toSorted((a, b) => Number(b.record.state === first) - Number(a.record.state === first));
  return notable.length === 0 ? stuck("succeeded", text) : because(text, await explainEach(inquiry, ordered));
}

/** The run of a date, or of the interval that holds it, or else that interval. */
async function subjectAt({ context, store }: Inquiry, { spec }: FoundDag, date: string): Promise<RunRecord | Tick> {
  const { from, to } = parseDate(date, spec.timezone);
  if ((await store.runs.count({ dagId: spec.id, from, to })) > 0) return runByDate(context, spec.id, date);
  let tick: Tick;
  try {
    tick = tickFor(spec, date);
  } catch (error) {
    if (!isUserError(error)) throw error;
    // The day has several intervals, and none has a run. The first speaks for them.
    return tickFor(spec, new Date(from));
  }
  return (await store.runs.list({ dagId: spec.id, side: false, from: tick.start, to: tick.start }))[0] ?? tick;
}

/** The oldest unfinished run, since others may wait behind it, or else the latest. */
async function currentRun({ store }: Inquiry, dagId: string): Promise<RunRecord | undefined> {
  const [unfinished] = await store.runs.list({ dagId, unfinished: true }, { limit: 1 });
  return unfinished ?? (await store.runs.list({ dagId }, { newestFirst: true, limit: 1 }))[0];
}

/** For a DAG that is not in the catalog, unless its id is just misspelt. */
async function explainUnloaded({ store }: Inquiry, dagId: string): Promise<Account | undefined> {
  const problems = await importErrors({ store });
  const own = problems.filter((problem) => problem.dagId === dagId);
  if (own.length > 0) return explainProblems(`${dagId} has no runs: it does not load`, own);
  const suspects = problems.filter((problem) => problem.dagId === null);
  const known = (await store.catalog.dags()).map((dag) => dag.dagId);
  if (suspects.length === 0 || nearestName(dagId, known) !== undefined) return undefined;
  return explainProblems(`there is no DAG ${dagId}, but it may be in a file that does not load`, suspects);
}

/** Other commands take a date or a run id as a plain word, so people type one in the task's place. */
function asMeant(question: Question, { spec }: FoundDag): Question {
  const { taskId: word, ...rest } = question;
  if (word === undefined || (rest.date ?? rest.runId) !== undefined) return question;
  if (spec.tasks.some(({ id }) => id === word)) return question;
  if (/^\d{4}-\d/.test(word)) return { ...rest, date: word };
  return /__\d{4}-/.test(word) ? { ...rest, runId: word } : question;
}

async function accountsFor(inquiry: Inquiry, question: Question): Promise<Account[]> {
  const { dagId } = question;
  const unloaded = (await inquiry.store.catalog.dag(dagId)) ? undefined : await explainUnloaded(inquiry, dagId);
  if (unloaded !== undefined) return [unloaded];
  const dag = await inquiry.dag(dagId);
  const { taskId, mapIndex, runId, date } = asMeant(question, dag);
  const about = (run: RunRecord): Promise<Account> =>
    taskId === undefined ? explainRun(inquiry, run) : explainTask(inquiry, run, taskId, mapIndex);
  if (runId !== undefined) return [await about(await runById(inquiry.context, dagId, runId))];

  const subject = date === undefined ? await currentRun(inquiry, dagId) : await subjectAt(inquiry, dag, date);
  const accounts: Account[] = [];
  if (subject === undefined || !("key" in subject)) {
    if (taskId !== undefined) findTask(dag.spec, taskId);
    accounts.push(await explainSchedule(inquiry, dag, subject));
  } else if (date !== undefined) {
    return [await about(subject)];
  } else if (taskId !== undefined) {
    accounts.push(because(`in run ${subject.runId}:`, [await about(subject)]));
  } else {
    accounts.push(await about(subject));
    if (dag.spec.schedule.kind !== "manual") accounts.push(await explainSchedule(inquiry, dag));
  }
  const problems = problemsOf(dag.record, await importErrors(inquiry));
  if (problems.length === 0) return accounts;
  return [
    explainProblems(`the file of ${dagId} does not load, so it runs the last version that did`, problems),
    ...accounts,
  ];
}

/** Follows the causes of a task's, a run's or a DAG's state to their roots. `scope` as for an `Inquiry`. */
export async function why(context: Context, question: Question, scope?: EngineScope): Promise<Why> {
  if (question.runId !== undefined && question.date !== undefined) {
    throw new UserError("A date and a run id each name a run. Give one or the other.");
  }
  if ((question.mapIndex ?? -1) >= 0 && question.taskId === undefined) {
    throw new UserError("A map index needs its task. Name that too.");
  }
  return whyOf(await accountsFor(new Inquiry(context, scope), question));
}

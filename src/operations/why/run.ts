import type { RunRecord } from "../../model/runs.ts";
import { isFailure, isFinal, type TaskState } from "../../model/states.ts";
import { statePhrase } from "../../rules/phrases.ts";
import { fatalFailures } from "../../rules/run-outcome.ts";
import { type Account, because, passing, stuck } from "./account.ts";
import { explainEnded, haltFixes } from "./ended.ts";
import { explainFront } from "./front.ts";
import type { Inquiry } from "./inquiry.ts";
import { resumeFixes } from "./resume.ts";
import { holdOn, noScheduler } from "./run-holds.ts";
import type { RunSample, SampleCell } from "./run-sample.ts";
import { explainCell, MOST_CAUSES, mostTelling, waitOf } from "./waiting.ts";

export async function explainEach(inquiry: Inquiry, cells: SampleCell[]): Promise<Account[]> {
  const accounts: Account[] = [];
  for (const cell of cells.slice(0, MOST_CAUSES)) accounts.push(await explainCell(inquiry, cell));
  return accounts;
}

/** `3 success, 1 running` */
export function tally(counts: RunSample["counts"]): string {
  const totals = new Map<TaskState, number>();
  for (const { state, count } of counts) totals.set(state, (totals.get(state) ?? 0) + count);
  return [...totals].map(([state, count]) => `${count} ${state}`).join(", ");
}

/** The failures that count against the run: where they began, if that counts too. */
function culprits(run: RunSample): SampleCell[] {
  const fatal = fatalFailures(run) as SampleCell[];
  const failed = fatal.filter(({ record }) => record.state === "failed");
  return failed.length > 0 ? failed : fatal;
}

/** What a green run left undone: failures that it put up with, warnings, and the far ends of its skips. */
function blemishes(run: RunSample): SampleCell[] {
  const cells = run.cells();
  const skipEnds = cells.filter(
    ({ record, task }) =>
      record.state === "skipped" && task.node.downstream.every((node) => run.taskAt(node).own.skipped === 0),
  );
  return [
    ...cells.filter(({ record }) => record.state === "failed" || record.report?.warning !== undefined),
    ...skipEnds,
  ];
}

async function explainFinished(inquiry: Inquiry, record: RunRecord): Promise<Account> {
  const { state, reason, halt, runId } = record;
  const run = await inquiry.sample(record);
  if (halt !== null) {
    const fixes = state === "failed" ? [...haltFixes(run), ...(await resumeFixes(inquiry, record))] : [];
    const stopped = run.cells().filter((cell) => isFailure(cell.record.state) && cell.record.startDate !== null);
    const text = `run ${runId} ${statePhrase(state)}: it ${halt.reason}`;
    if (stopped.length === 0) return stuck(halt.cause === "mark" ? "mark" : "run_halt", text, ...fixes);
    return because(text, await explainEach(inquiry, stopped), ...fixes);
  }
  const text = `run ${runId} ${statePhrase(state)}${reason === null ? "" : `: ${reason}`}`;
  const causes = await explainEach(inquiry, state === "failed" ? culprits(run) : blemishes(run));
  // A run without causes that has failed was cleared between two reads.
  return causes.length > 0 ? because(text, causes) : stuck(state === "failed" ? "outdated" : "succeeded", text);
}

async function explainUnfinished(inquiry: Inquiry, record: RunRecord): Promise<Account> {
  const { state, runId, halt } = record;
  if (state === "queued") return because(`run ${runId} is queued`, [(await holdOn(inquiry, record)) as Account]);
  const run = await inquiry.sample(record);
  const text = `run ${runId} ${halt ? `${halt.reason}, and is cleaning up` : "is running"} (${tally(run.counts)})`;
  const front = run.cells().filter((cell) => !isFinal(cell.record.state) && waitOf(cell) === undefined);
  const causes = await explainEach(inquiry, mostTelling(front));
  if (causes.length === 0)
    causes.push((await noScheduler(inquiry, record)) ?? passing("in_line", "it is about to end"));
  let isStuck = causes.every((cause) => cause.stuck);
  for (const cell of front) isStuck &&= (await explainFront(inquiry, cell)).stuck;
  const failed = culprits(run).filter((cell) => cell.record.state === "failed");
  if (failed[0] !== undefined) causes.push(await explainEnded(inquiry, failed[0]));
  return { ...because(text, causes), stuck: isStuck };
}

/** Why a run is in its state. An unfinished one is `stuck` if nothing in it will move without a person. */
export function explainRun(inquiry: Inquiry, run: RunRecord): Promise<Account> {
  const find = (): Promise<Account> => (run.endDate === null ? explainUnfinished : explainFinished)(inquiry, run);
  return inquiry.once(`run ${run.key}`, find, passing("in_line", `run ${run.runId} is about to give up its slot`));
}

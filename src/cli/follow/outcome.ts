import type { Work } from "../../app/waiting.ts";
import type { CallbackRecord } from "../../model/callbacks.ts";
import { type InstanceRecord, instanceName, type RunRecord } from "../../model/runs.ts";
import { findBackfill } from "../../operations/backfills.ts";
import type { BlockedRun } from "../../operations/blocked.ts";
import { callbackName, failedCallbacks } from "../../operations/callbacks.ts";
import type { Context } from "../../operations/context.ts";
import { versionOf } from "../../operations/dags.ts";
import { Inquiry } from "../../operations/why/inquiry.ts";
import { indexWords, redoFixes, resumeCommand } from "../../operations/why/resume.ts";
import type { Session } from "../session.ts";
import { note } from "../terminal.ts";
import { counted, firstLine, placeText, runLine, showSourceLine, stateCounts } from "../wording.ts";

/** Of failed runs, and of the failed tasks in each. */
const MOST_EXPLAINED = 3;
const MOST_BLOCKED = 20;
const MOST_CALLBACKS = 200;

async function explainFailure(
  session: Session,
  context: Context,
  run: RunRecord,
  failed: InstanceRecord,
): Promise<void> {
  const { taskId, tryNumber, reason, report } = failed;
  const { bundle, spec } = await versionOf(context, run.version);
  const error = report?.error;
  note("");
  note(
    ["red", `${instanceName(failed)}${report?.label === undefined ? "" : ` (${report.label})`} failed`],
    ` in ${run.runId}: ${error ? `${error.name}: ${error.message}` : reason}`,
  );
  // An error from outside the user's code, such as a timeout, is shown at the task's declaration.
  const place = error?.place ?? spec.tasks.find(({ id }) => id === taskId)?.place;
  if (place) {
    const source = (await context.store.catalog.bundle(bundle))?.sources[place.file];
    note(["bold", `  ${placeText(session.settings.dags, place)}`]);
    showSourceLine(place, source?.split("\n")[(place.line ?? 0) - 1]);
  }
  if (tryNumber > 0)
    note(`  Its log: ${session.suggest("tasks", "logs", run.dagId, taskId, run.runId, ...indexWords(failed))}`);
}

async function explainFailures(session: Session, context: Context, work: Work, count: number): Promise<void> {
  const { store } = context;
  const runs = await store.runs.list({ ...work, states: ["failed"] }, { limit: MOST_EXPLAINED });
  for (const run of runs) {
    const failed = await store.instances.list({ runKeys: [run.key], states: ["failed"] }, { limit: MOST_EXPLAINED });
    for (const instance of failed) await explainFailure(session, context, run, instance);
  }
  const [first] = runs;
  const [last] = await store.runs.list({ ...work, states: ["failed"] }, { limit: 1, newestFirst: true });
  if (first === undefined || last === undefined) return;
  note(count > runs.length ? `\n${counted(count - runs.length, "more run")} failed.` : "");
  const inquiry = new Inquiry(context);
  for (const { advice, command } of await redoFixes(inquiry, first))
    note(`${advice}\n  ${session.suggest(...command)}`);
  note("To run what failed again, on the newest code:");
  note(["bold", `  ${session.suggest(...(await resumeCommand(inquiry, first, last)))}`]);
}

/** Says how the work has ended, and resolves to whether all of it succeeded. */
export async function reportOutcome(session: Session, context: Context, work: Work): Promise<boolean> {
  const { runs } = context.store;
  const total = await runs.count(work);
  const success = await runs.count({ ...work, states: ["success"] });
  const failed = await runs.count({ ...work, states: ["failed"] });
  const counts = stateCounts({ success, failed, unfinished: total - success - failed });
  let whole = "keys" in work && total === work.keys.length;
  if ("backfillId" in work) {
    const { id, state, passedOver } = await findBackfill(context, work.backfillId);
    const left = passedOver === 0 ? "" : ` ${counted(passedOver, "interval")} had a run that it left alone.`;
    note(`Backfill ${id} is ${state}: ${counts || "no runs"}.${left}`);
    whole = state === "completed";
  } else if (total === 1) {
    for (const run of await runs.list(work)) note(...runLine(run));
  } else {
    note(total === 0 ? "The run was deleted." : `${counted(total, "run")}: ${counts}.`);
  }
  if (failed > 0) await explainFailures(session, context, work, failed);
  return whole && success === total;
}

export function reportBlocked(session: Session, blocked: BlockedRun[]): void {
  for (const { run, reason, remedy } of blocked.slice(0, MOST_BLOCKED)) {
    note(["yellow", `${run.dagId} ${run.runId} is blocked`], `: ${reason}.\n  ${session.suggest(...remedy)}`);
  }
  if (blocked.length > MOST_BLOCKED) note(`${counted(blocked.length - MOST_BLOCKED, "more run")} are blocked.`);
}

export function reportCallback(session: Session, { id, target, facts, state, error }: CallbackRecord): void {
  const next = state === "pending" ? "A scheduler will try it again." : "It was given up.";
  note(
    ["yellow", `${callbackName(target)} failed for ${facts.dagId} ${facts.runId}`],
    `: ${firstLine(error ?? "")}\n  ${next} Its log: ${session.suggest("callbacks", "logs", String(id))}`,
  );
}

export async function reportCallbacks(session: Session, context: Context, work: Work): Promise<void> {
  const failed = await failedCallbacks(context, MOST_CALLBACKS);
  const among = "keys" in work ? new Set(work.keys) : undefined;
  const keys = failed.map(({ runKey }) => runKey).filter((key) => among?.has(key) ?? true);
  const own = new Set((await context.store.runs.list({ ...work, keys })).map(({ key }) => key));
  for (const callback of failed.filter(({ runKey }) => own.has(runKey)).slice(0, MOST_EXPLAINED)) {
    reportCallback(session, callback);
  }
}

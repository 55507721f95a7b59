import type { RunRecord } from "../model/runs.ts";
import type { Context } from "../operations/context.ts";
import { findDag, importErrors, problemsOf } from "../operations/dags.ts";
import type { Session } from "./session.ts";
import { note } from "./terminal.ts";
import { counted, showProblem } from "./wording.ts";

/** For commands that start work: the code on the disk is not what will run. */
export async function warnOfBrokenFile(session: Session, context: Context, dagId: string): Promise<void> {
  const problems = problemsOf((await findDag(context, dagId)).record, await importErrors(context));
  if (problems.length === 0) return;
  for (const problem of problems) showProblem(session.settings.dags, problem);
  note(["yellow", `The file of ${dagId} does not load, so it runs the last version that did.`]);
}

/** For a run that was asked for by its date, in which a slip of the year is easy to miss. */
export async function warnOfOddDate(context: Context, { dagId, intervalStart, intervalEnd }: RunRecord): Promise<void> {
  const { startDate, endDate, schedule } = (await findDag(context, dagId)).spec;
  if (schedule.kind === "manual") return;
  if (intervalStart < (startDate ?? -Infinity)) note(["yellow", `That date is before the start date of ${dagId}.`]);
  else if (intervalStart > (endDate ?? Infinity)) note(["yellow", `That date is after the end date of ${dagId}.`]);
  else if (intervalEnd > context.clock.now()) {
    note(["yellow", "That interval is not over, so this is a side run, which the schedule does not count."]);
  }
}

/** For commands that leave work behind and exit. `now` are the words of a command that would do it at once. */
export async function noteWhoRunsIt(session: Session, { store }: Context, now: string[]): Promise<void> {
  if ((await store.leader())?.scope === "all") return;
  note(`No scheduler is running, so this waits for one. To run it now: ${session.suggest(...now)}`);
}

/** For a variable or connection that was just stored. */
export function warnOfOverride(environmentVariable: string | undefined): void {
  if (environmentVariable === undefined) return;
  note(["yellow", `${environmentVariable} is set here, and tasks that have it get its value instead.`]);
}

export function noteImported(noun: string, count: number, skipped: string[], wayOut = ""): void {
  note(`Imported ${counted(count - skipped.length, noun)}.`);
  if (skipped.length > 0) note(["yellow", `Kept what was stored for ${skipped.join(", ")}.${wayOut}`]);
}

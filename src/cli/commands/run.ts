import { SideRunClaim } from "../../app/side-run-claims.ts";
import { UserError } from "../../model/errors.ts";
import { isoTime, type RunRecord } from "../../model/runs.ts";
import type { Context } from "../../operations/context.ts";
import { findDag } from "../../operations/dags.ts";
import { findingsOf } from "../../operations/findings.ts";
import { triggerRange, triggerRun } from "../../operations/trigger.ts";
import { command, type Values } from "../command.ts";
import { showFinding } from "../findings.ts";
import { seeThrough } from "../follow/see-through.ts";
import { warnOfBrokenFile, warnOfOddDate } from "../notices.ts";
import { aliased, conf, endDate, option, startDate } from "../options.ts";
import type { Session } from "../session.ts";
import { note } from "../terminal.ts";
import { counted } from "../wording.ts";

const options = {
  date: aliased(
    option("--date <date>", "The logical date; by default, the latest complete interval"),
    "--logical-date",
  ),
  start: startDate,
  end: endDate,
  conf,
  runId: option("-r, --run-id <id>", "The new run's id, or a run to resume"),
};

type Request = Values<typeof options> & { dagId: string };
type Started = Pick<RunRecord, "key" | "runId">[];

function checkDates({ date, start, end, runId }: Request): void {
  if ((start === undefined) !== (end === undefined)) {
    throw new UserError("A range needs both -s and -e. For one run, use --date.");
  }
  if (start !== undefined && (date ?? runId) !== undefined) {
    throw new UserError("--date and --run-id name one run, and -s and -e a range. Give one or the other.");
  }
}

async function startRange(
  session: Session,
  context: Context,
  request: Request,
  start: string,
  end: string,
): Promise<Started> {
  const { dagId, conf } = request;
  const made = await triggerRange(context, { dagId, start, end, conf });
  const keys = made.filter(({ created }) => !created).map(({ key }) => key);
  const finished = keys.length - (await context.store.runs.count({ keys, unfinished: true }));
  note(["bold", `Running ${dagId}: ${counted(made.length, "run")}`]);
  if (finished > 0) {
    const again = session.suggest("tasks", "clear", dagId, "-s", start, "-e", end, "--wait");
    note(`${finished} of them had finished already. To run those again: ${again}`);
  }
  return made;
}

async function startOne(session: Session, context: Context, request: Request): Promise<Started> {
  const named = request.runId === undefined ? [] : [request.runId];
  const [known] = await context.store.runs.list({ dagId: request.dagId, runIds: named });
  const { run, created } = known && !request.date ? { run: known, created: false } : await triggerRun(context, request);
  const { dagId, runId } = run;
  if (!created && request.conf !== undefined && JSON.stringify(request.conf) !== JSON.stringify(run.conf ?? {})) {
    throw new UserError(`${dagId} already has a run ${runId}, with another conf. Choose another --run-id.`, "conflict");
  }
  if (created || run.endDate === null) {
    const interval = `${isoTime(run.intervalStart)} to ${isoTime(run.intervalEnd)}`;
    note(["bold", `${created ? "Running" : "Resuming"} ${dagId} ${runId}`], ["dim", `  for ${interval}`]);
    if (request.date !== undefined) await warnOfOddDate(context, run);
  } else {
    const again = session.suggest("tasks", "clear", dagId, "--run-id", runId, "--wait");
    note(`${dagId} ${runId} has finished already. To run it again: ${again}`);
  }
  return [run];
}

/** The runs that the same command left unfinished, or else those that the request names. */
async function startRuns(session: Session, context: Context, request: Request, left: string[]): Promise<Started> {
  const { dagId, start, end } = request;
  const inherited = await context.store.runs.list({ dagId, runIds: left, side: true });
  if (inherited.some((run) => run.endDate === null)) {
    const what = inherited.length === 1 ? inherited[0]?.runId : counted(inherited.length, "run");
    note(["bold", `Resuming ${dagId} ${what}`]);
    return inherited;
  }
  if (start === undefined || end === undefined) return startOne(session, context, request);
  return startRange(session, context, request, start, end);
}

/** Someone who stops a run, mends a task and runs it again expects the mended task. */
async function warnOfOlderCode(session: Session, context: Context, dagId: string, runs: Started): Promise<void> {
  const { version } = (await findDag(context, dagId)).record;
  const keys = runs.map(({ key }) => key);
  const [oldest] = await context.store.runs.list({ keys, unfinished: true }, { limit: 1 });
  if (oldest === undefined || oldest.version === version) return;
  const clear = session.suggest("tasks", "clear", dagId, "--run-id", oldest.runId, "--wait");
  note(["yellow", `${dagId} has changed, and ${oldest.runId} keeps the code it was made with.`]);
  note(`To run it on the newest code: ${clear}`);
}

export const commands = [
  command(
    "run <dag_id>",
    {
      summary: "Run a DAG for a date or a range, and show its progress",
      details:
        "It exits with the runs' outcome, and starts no schedule. Ctrl-C stops the running tasks; after that, " +
        "or after a crash, the same command resumes without repeating a finished task.",
      examples: [
        "run orders --date 2026-03-09",
        "run orders -s 2026-03-01 -e 2026-03-31",
        `run orders --conf '{"region": "us"}'`,
      ],
      options,
    },
    async ({ dagId, date, start, end, conf, runId }, session) => {
      const request = { dagId, date, start, end, conf, runId };
      checkDates(request);
      const app = await session.app({ scope: "watched", dags: "retry" });
      const context = app.context();
      await warnOfBrokenFile(session, context, dagId);
      if ((await app.store.leader()) === undefined) (await app.pool()).warmUp();
      for (const finding of await findingsOf(context, (await findDag(context, dagId)).spec))
        showFinding(session.settings.dags, finding);
      const claim = new SideRunClaim(session.settings.home, request);
      const runs = await startRuns(session, context, request, claim.inherit());
      claim.hold(runs.map((run) => run.runId));
      await warnOfOlderCode(session, context, dagId, runs);
      const work = { dagId, keys: runs.map(({ key }) => key) };
      const { status, ended } = await seeThrough(session, app, work, "The same command resumes it.");
      if (ended) claim.release();
      return status;
    },
  ),
];

import type { App } from "../../app/app.ts";
import { oneOf, wholeNumber } from "../../app/setting-values.ts";
import { type BackfillRecord, REPROCESS_BEHAVIORS } from "../../model/records.ts";
import {
  actionCounts,
  type BackfillInput,
  backfillProgress,
  createBackfill,
  findBackfill,
  previewBackfill,
  steerBackfill,
} from "../../operations/backfills.ts";
import type { Context } from "../../operations/context.ts";
import { findDag } from "../../operations/dags.ts";
import { type CliCommand, command } from "../command.ts";
import { seeThrough } from "../follow/see-through.ts";
import { noteWhoRunsIt, warnOfBrokenFile } from "../notices.ts";
import { aliased, flag, jsonObject, option, output, required, wait, withDefault } from "../options.ts";
import { type Format, printRows, timeField } from "../rows.ts";
import type { Session } from "../session.ts";
import { note } from "../terminal.ts";
import { stateCounts } from "../wording.ts";

const readId = wholeNumber(1);

async function printBackfills(context: Context, format: Format, backfills: BackfillRecord[]): Promise<void> {
  const progress = await Promise.all(backfills.map((backfill) => backfillProgress(context, backfill)));
  const rows = progress.map(({ runs, ...backfill }) => ({
    id: backfill.id,
    dag_id: backfill.dagId,
    state: backfill.state,
    from_date: timeField(backfill.from),
    to_date: timeField(backfill.to),
    total: backfill.total,
    ...runs,
    left_alone: backfill.passedOver,
    is_paused: backfill.state === "paused",
    reprocess_behavior: backfill.reprocess,
    run_backwards: backfill.backwards,
    max_active_runs: backfill.maxActiveRuns,
    dag_run_conf: backfill.conf ?? {},
    created_by: backfill.createdBy,
    created_at: timeField(backfill.createdAt),
    completed_at: timeField(backfill.endedAt),
  }));
  const columns = [
    "id",
    "dag_id",
    "state",
    "from_date",
    "to_date",
    "total",
    "success",
    "failed",
    "left_alone",
  ] as const;
  await printRows(format, rows, { columns: [...columns], empty: "There are no backfills." });
}

async function printPreview(context: Context, format: Format, input: BackfillInput): Promise<void> {
  const steps = await previewBackfill(context, input);
  const rows = steps.map(({ tick, action, existing }) => ({
    logical_date: timeField(tick.start),
    action,
    state: existing?.state ?? null,
  }));
  await printRows(format, rows);
  const { create, clear, leave } = actionCounts(steps);
  note(`${stateCounts({ "to create": create, "to run again": clear, "to leave alone": leave })}. Nothing was changed.`);
}

async function follow(session: Session, app: App, { id, dagId }: BackfillRecord): Promise<number> {
  const hint = `To resume: ${session.suggest("backfill", "wait", String(id))}`;
  return (await seeThrough(session, app, { dagId, backfillId: id }, hint)).status;
}

async function noteWhatHolds(session: Session, context: Context, { id, dagId, state }: BackfillRecord): Promise<void> {
  if (state !== "running") return;
  if ((await findDag(context, dagId)).record.paused) {
    note(["yellow", `${dagId} is paused, so this waits for: ${session.suggest("dags", "unpause", dagId)}`]);
  } else {
    await noteWhoRunsIt(session, context, ["backfill", "wait", String(id)]);
  }
}

const create = command(
  "backfill create",
  {
    summary: "Make a run for each interval in a range",
    details: "Its runs yield to scheduled ones. With --wait it shows a progress bar.",
    examples: [
      "backfill create --dag-id orders --from-date 2026-01-01 --to-date 2026-03-31 --wait",
      "backfill create --dag-id orders -s 2026-01-01 -e 2026-03-31 --reprocess-behavior failed --dry-run",
    ],
    options: {
      dagId: required(option("--dag-id <dag_id>", "The DAG")),
      start: aliased(required(option("-s, --from-date <date>", "The first logical date")), "--start-date"),
      end: aliased(required(option("-e, --to-date <date>", "The last logical date")), "--end-date"),
      reprocess: withDefault(
        option(
          "--reprocess-behavior <which>",
          `Which runs that exist are run again: ${REPROCESS_BEHAVIORS.join(", ")}`,
          oneOf(REPROCESS_BEHAVIORS),
        ),
        "none",
      ),
      backwards: flag("--run-backwards", "Newest first"),
      maxActiveRuns: option("--max-active-runs <count>", "How many at once; by default, the DAG's own", wholeNumber(1)),
      conf: aliased(option("-c, --dag-run-conf <json>", "The conf of each run", jsonObject), "--conf"),
      dryRun: flag("--dry-run", "List what it would do with each interval, and change nothing"),
      wait,
      output,
    },
  },
  async (input, session) => {
    const app = await session.app({ scope: input.wait ? "watched" : "commands" });
    const context = app.context();
    await warnOfBrokenFile(session, context, input.dagId);
    if (input.dryRun) return printPreview(context, input.output, input);
    const backfill = await createBackfill(context, input);
    await printBackfills(context, input.output, [backfill]);
    return input.wait ? follow(session, app, backfill) : noteWhatHolds(session, context, backfill);
  },
);

const list = command(
  "backfill list",
  {
    summary: "List the backfills, with their progress",
    examples: ["backfill list --dag-id orders"],
    options: { dagId: option("--dag-id <dag_id>", "Only this DAG's"), output },
  },
  async ({ dagId, output }, session) => {
    const context = await session.context();
    if (dagId !== undefined) await findDag(context, dagId);
    await printBackfills(context, output, await context.store.backfills.list({ dagId }));
  },
);

const waitFor = command(
  "backfill wait <backfill_id>",
  { summary: "See a backfill through with a progress bar, and exit with its outcome", examples: ["backfill wait 3"] },
  async ({ backfillId }, session) => {
    const app = await session.app({ scope: "watched" });
    return follow(session, app, await findBackfill(app.context(), readId(backfillId)));
  },
);

function steering(action: "pause" | "resume" | "cancel", summary: string): CliCommand {
  return command(
    `backfill ${action} <backfill_id>`,
    { summary, examples: [`backfill ${action} 3`], options: { output } },
    async ({ backfillId, output }, session) => {
      const context = await session.context();
      const backfill = await steerBackfill(context, readId(backfillId), action);
      await printBackfills(context, output, [backfill]);
      await noteWhatHolds(session, context, backfill);
    },
  );
}

export const commands = [
  create,
  list,
  waitFor,
  steering("pause", "Start no more of a backfill's runs for now"),
  steering("resume", "Let a paused backfill go on"),
  steering("cancel", "End a backfill; runs that have started go on"),
];

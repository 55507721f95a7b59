import { resolve } from "node:path";
import { requireProject } from "../../app/dag-folder.ts";
import { durationWithUnit, list } from "../../app/setting-values.ts";
import { SETTINGS } from "../../app/settings.ts";
import { UserError } from "../../model/errors.ts";
import { isoTime } from "../../model/runs.ts";
import { parseDate } from "../../model/time/dates.ts";
import { audit } from "../../operations/audit.ts";
import { type Cleaning, clean, previewClean } from "../../operations/clean.ts";
import { command } from "../command.ts";
import { confirm } from "../confirm.ts";
import { aliased, flag, option, output, yes } from "../options.ts";
import { printRows, type Row } from "../rows.ts";
import { note } from "../terminal.ts";
import { counted } from "../wording.ts";

const databaseFiles = () => import("../../app/database-files.ts");

function cutoff(timestamp: number | undefined, olderThanMs: number | undefined): number {
  if (timestamp !== undefined && olderThanMs === undefined) return timestamp;
  if (timestamp === undefined && olderThanMs !== undefined) return Math.max(0, Date.now() - olderThanMs);
  throw new UserError("Say what is old with one of --clean-before-timestamp DATE and --older-than DURATION.");
}

function cleaningRows({ plans }: Cleaning) {
  return plans
    .filter(({ plan }) => plan.doomed.length + plan.spared.size > 0)
    .map(({ dag, plan: { doomed, spared } }) => ({
      dag_id: dag.dagId,
      runs: doomed.length,
      task_instances: doomed.reduce((sum, run) => sum + run.instances, 0),
      old_runs_kept: [...spared].map(([reason, count]) => `${count}: ${reason}`).join("; "),
    })) satisfies Row[];
}

export const commands = [
  command(
    "db migrate",
    {
      summary: "Create the database's tables, or bring them up to this release",
      details: "Every command does this when it must. Run this one first in a deployment, to learn early of a fault.",
      examples: ["db migrate"],
    },
    async (_input, session) => {
      await session.app({ dags: false });
      note(`The database is ready, at schema version ${(await databaseFiles()).SCHEMA_VERSION}.`);
    },
  ),
  command(
    "db clean",
    {
      summary: "Delete old runs with their tasks, outputs and logs, and old audit lines, asset events and backfills",
      details:
        "It is safe beside a scheduler. A run stays while a later run, the schedule or a backfill needs it. " +
        "Nothing is archived: take a backup first if you may want it back.",
      examples: ["db clean --older-than 90d --dry-run", "db clean --clean-before-timestamp 2026-01-01 --yes"],
      options: {
        cleanBeforeTimestamp: aliased(
          option(
            "--clean-before-timestamp <date>",
            "Delete what ended before this; in UTC unless it has an offset",
            (given) => parseDate(given, "UTC").from,
          ),
          "--before",
        ),
        olderThan: option("--older-than <duration>", "Delete what ended longer ago than this", durationWithUnit),
        dagIds: option("--dag-ids <ids>", "Only these DAGs, with commas between them", list),
        dryRun: flag("--dry-run", "Show what would go, and change nothing"),
        yes,
        output,
      },
    },
    async ({ cleanBeforeTimestamp, olderThan, dagIds, dryRun, yes, output }, session) => {
      if (dagIds?.length === 0) throw new UserError("--dag-ids names no DAG. Name some, or leave it out for all.");
      const before = cutoff(cleanBeforeTimestamp, olderThan);
      const context = await session.context();
      const cleaning = await previewClean(context, { before, dagIds });
      const rows = cleaningRows(cleaning);
      await printRows(output, rows, { empty: `No run ended before ${isoTime(before)}.` });
      const runs = rows.reduce((sum, row) => sum + row.runs, 0);
      const { auditLines, assetEvents, backfills } = cleaning.others;
      const what =
        `${counted(runs, "run")}, ${counted(auditLines, "audit line")}, ` +
        `${counted(assetEvents, "asset event")} and ${counted(backfills, "backfill")}`;
      if (dryRun) return note(`This would delete ${what}. Nothing was changed.`);
      if (runs + auditLines + assetEvents + backfills === 0) note("There is no history to delete.");
      else {
        await confirm(`Delete ${what} for good?`, yes);
        await clean(context, cleaning);
        note(`Deleted ${what}.`);
      }
      await context.store.upkeep.tidy({ now: Date.now(), logRetentionMs: session.settings.logRetentionMs });
    },
  ),
  command(
    "db backup <folder>",
    {
      summary: "Write the database and the logs to a new folder, while work goes on",
      details:
        "The folder is a home folder without the key. To restore it, copy it into place with secret.key; " +
        "for PostgreSQL, then run `db copy`.",
      examples: ["db backup backups/2026-03-09"],
    },
    async ({ folder }, { settings }) => {
      if (folder === "") throw new UserError("The folder's name is empty. Name a new folder.");
      const { backUp, keyPlace } = await databaseFiles();
      const { bytes } = await backUp(settings, resolve(folder));
      note(`Backed up to ${folder} (${(bytes / 1e6).toFixed(1)} MB).`);
      const key = keyPlace(settings);
      if (key) note(["yellow", `The key is not in it. To restore variables and connections, also keep ${key}.`]);
    },
  ),
  command(
    "db copy [database_url]",
    {
      summary: "Copy everything in the home folder's SQLite files into an empty PostgreSQL database",
      details:
        "The target is MILLRACE_DATABASE_URL unless it is given. Stop the scheduler first. The home is left as it is.",
      examples: ["db copy", "db copy postgres://millrace@db.internal/millrace"],
    },
    async ({ databaseUrl }, { settings }) => {
      const target = databaseUrl === undefined ? settings.databaseUrl : SETTINGS.databaseUrl.read(databaseUrl);
      if (target === undefined) throw new UserError("Name the target: give its URL, or set MILLRACE_DATABASE_URL.");
      const { copyToPostgres, keyPlace } = await databaseFiles();
      const rows = await copyToPostgres(settings.home, target);
      note(
        `Copied ${counted(rows, "row")}. From now on, run Millrace with MILLRACE_DATABASE_URL set to that database.`,
      );
      const key = keyPlace(settings);
      if (key) note(`Variables and connections are still encrypted, so every machine needs the key in ${key}.`);
    },
  ),
  command(
    "db rotate-key",
    {
      summary: "Encrypt every variable and connection under a new key",
      details:
        "With a key file, a new key is added to it. With MILLRACE_SECRET_KEY, " +
        'first set that to "NEW,OLD" for every process, and afterwards to NEW alone.',
      examples: ["db rotate-key"],
    },
    async (_input, session) => {
      requireProject(session.settings);
      const context = await session.context({ dags: false });
      const { secrets, place } = await context.store.upkeep.rotateKey();
      await audit(context, "rotate_key", { secrets });
      note(
        `Encrypted ${counted(secrets, "secret")} under the newest key in ${place}. Earlier backups need the old key.`,
      );
    },
  ),
];

import type { App } from "../../app/app.ts";
import { syncDags } from "../../app/dag-folder.ts";
import { checkExecutor } from "../../app/executors.ts";
import { runScheduler } from "../../app/scheduler.ts";
import { UserError } from "../../model/errors.ts";
import { blockedRuns } from "../../operations/blocked.ts";
import { importErrors } from "../../operations/dags.ts";
import { command } from "../command.ts";
import { reportBlocked, reportCallback } from "../follow/outcome.ts";
import { flag, settingFlag } from "../options.ts";
import type { Session } from "../session.ts";
import { note } from "../terminal.ts";
import { counted, runLine, showProblem, stateCounts } from "../wording.ts";

/** Says how many DAGs there are, and each problem once for as long as it lasts. */
function catalogReporter(session: Session, app: App): () => Promise<void> {
  let known = new Set<string>();
  return async () => {
    const problems = await importErrors(app);
    for (const problem of problems)
      if (!known.has(JSON.stringify(problem))) showProblem(session.settings.dags, problem);
    known = new Set(problems.map((problem) => JSON.stringify(problem)));
    const dags = (await app.store.catalog.dags()).filter(({ stale }) => !stale);
    const broken = new Set(problems.map(({ place }) => place.file)).size;
    note(`Loaded ${counted(dags.length, "DAG")}.${broken === 0 ? "" : ` ${counted(broken, "file")} did not load.`}`);
  };
}

/** Notes the runs and callbacks that fail in this process's engine, and counts the runs that end. */
function reportFailures(session: Session, app: App): { success: number; failed: number } {
  const ended = { success: 0, failed: 0 };
  app.onCommit(({ callbacks }, transitions) => {
    for (const { run, instance, state } of transitions) {
      if (instance !== null || (state !== "success" && state !== "failed")) continue;
      ended[state]++;
      if (state === "failed") note(["dim", `${new Date().toISOString()} `], ...runLine(run));
    }
    for (const callback of callbacks) {
      if (callback.error !== null && callback.state !== "done") reportCallback(session, callback);
    }
  });
  return ended;
}

async function serve(app: App): Promise<{ close(): Promise<void> }> {
  const { startServer } = await import("../../server/start-server.ts");
  const server = await startServer(app);
  note("Millrace is at ", ["bold", server.url]);
  if (server.signInUrl !== undefined) note("Sign in with this link, which works once: ", ["bold", server.signInUrl]);
  return server;
}

export const commands = [
  command(
    "start",
    {
      summary: "Run the scheduler, the workers, the API and the web UI",
      details:
        "It watches the DAG folder. SIGTERM lets running tasks finish, and Ctrl-C stops them to run again later. " +
        "While another scheduler leads, this one stands by.",
      examples: ["start", "start --port 9000", "start --until-idle"],
      options: {
        untilIdle: flag("--until-idle", "With no web server, do all that is due, report blocked runs, and exit"),
        noScheduler: flag("--no-scheduler", "Only serve the API and the web UI"),
        noServer: flag("--no-server", "Only schedule and run tasks"),
        host: settingFlag("host"),
        port: settingFlag("port"),
      },
    },
    async ({ untilIdle, noScheduler, noServer }, session) => {
      if (noScheduler && (untilIdle || noServer)) {
        throw new UserError("--no-scheduler leaves nothing to do with --until-idle or --no-server. Leave one out.");
      }
      if (!noScheduler) await checkExecutor(session.settings);
      const signal = session.stopOnSignals();
      const app = await session.app({ scope: noScheduler ? "commands" : "all", dags: "later" });
      const ended = reportFailures(session, app);
      const reportCatalog = catalogReporter(session, app);
      const server = untilIdle || noServer ? undefined : await serve(app);
      try {
        await syncDags(app, "failed");
        await reportCatalog();
        if (!noScheduler) await runScheduler(app, { untilIdle, signal, report: note, onReload: reportCatalog });
        else if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
        await app.host.retire("drain");
      } finally {
        await server?.close();
      }
      if (!untilIdle) return 0;
      if (signal.aborted) return signal.reason;
      const counts = stateCounts(ended);
      note(`Nothing more is due.${counts && ` Runs that ended here: ${counts}.`}`);
      reportBlocked(session, (await blockedRuns(app.context(), {}, true)) ?? []);
      return 0;
    },
  ),
];

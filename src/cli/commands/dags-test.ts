import { UserError } from "../../model/errors.ts";
import { command } from "../command.ts";
import { conf, flag, option } from "../options.ts";
import { note } from "../terminal.ts";
import { runLine } from "../wording.ts";

export const commands = [
  command(
    "dags test <dag_id> [logical_date]",
    {
      summary: "Run a DAG once in this process, and store nothing",
      details:
        "Tasks really run, with the installation's variables and connections, and a debugger can step through them. " +
        "Retries do not wait, notifiers send nothing, and no other DAG is triggered.",
      examples: ["dags test orders 2026-03-09", "dags test orders 2026-03-09 --twice"],
      options: {
        date: option("--date <date>", "The same as logical_date; by default, the latest complete interval"),
        conf,
        twice: flag("--twice", "Then clear the run, run it again, and fail if outputs or check values differ"),
        successPattern: option("-m, --mark-success-pattern <regex>", "Tasks in whose id this is found succeed unrun"),
      },
    },
    async ({ dagId, logicalDate, date = logicalDate, twice, ...options }, session) => {
      if (date !== (logicalDate ?? date))
        throw new UserError("Give the date once: after the DAG's id, or with --date.");
      const { showTrigger, testInThisProcess } = await import("../in-this-process.ts");
      const { reportDifferences, testProgress } = await import("../follow/test-progress.ts");
      const { dagTest, differences } = await import("../../testing/test-dag.ts");
      return testInThisProcess(session, { dagId, conf: options.conf }, async (subject) => {
        const { parallelism } = session.settings;
        const test = await dagTest(subject, { ...options, ...testProgress(), date, parallelism });
        const pass = async () => {
          const [run, facts] = await test();
          // Its times are virtual.
          note(...runLine({ ...run, runId: `for ${facts.ds}`, reason: facts.reason, startDate: null }));
          return facts;
        };
        const first = await pass();
        first.triggered.forEach(showTrigger);
        if (first.state !== "success") return 1;
        if (!twice) return 0;
        note(["bold", "\nAgain, after a clear:"]);
        const second = await pass();
        return reportDifferences([...differences(first, second)]) && second.state === "success" ? 0 : 1;
      });
    },
  ),
];

import { wholeNumber } from "../../app/setting-values.ts";
import type { TryReport } from "../../model/runs.ts";
import { renderRequest } from "../../operations/render.ts";
import { findRun } from "../../operations/runs.ts";
import { findInstance, findTry } from "../../operations/tries.ts";
import { command } from "../command.ts";
import { warnOfBrokenFile } from "../notices.ts";
import { conf, mapIndex, option, output } from "../options.ts";
import { printRows } from "../rows.ts";
import { note, print } from "../terminal.ts";

const render = command(
  "tasks render <dag_id> <task_id> <date_or_run_id>",
  {
    summary: "Show a task's templates as they render, without running it",
    details: "It uses the newest code, with the run's conf and outputs if there is a run. Secrets are masked.",
    examples: ["tasks render orders load 2026-03-09", "tasks render orders load 2026-03-09 --try 1"],
    options: {
      mapIndex,
      conf,
      tryNumber: option("--try <number>", "Show what this try was given instead", wholeNumber(1)),
      output,
    },
  },
  async (input, session) => {
    const { dagId, taskId, tryNumber } = input;
    const app = await session.app();
    const context = app.context();
    let report: TryReport;
    if (tryNumber === undefined) {
      await warnOfBrokenFile(session, context, dagId);
      const request = await renderRequest(context, input);
      const { outcome, notes } = await (await app.pool()).runTry(request);
      report = { ...notes, ...(outcome.kind === "failed" && { error: outcome.error }) };
    } else {
      const instance = await findInstance(
        context,
        await findRun(context, dagId, input.dateOrRunId),
        taskId,
        input.mapIndex,
      );
      report = { rendered: (await findTry(context, instance, tryNumber)).report?.rendered };
    }
    const rows = Object.entries(report.rendered ?? {}).map(([field, rendered]) => ({ field, rendered }));
    if (input.output !== "table") await printRows(input.output, rows);
    for (const { field, rendered } of input.output === "table" ? rows : []) {
      print(["dim", `# ${field}`]);
      for (const line of rendered.split("\n")) print(line);
    }
    if (report.error) note(report.error.message);
    else if (rows.length === 0) note(`Task "${taskId}" has no rendered fields.`);
    return report.error ? 1 : 0;
  },
);

export const commands = [render];

import { auditLog } from "../../operations/audit.ts";
import { command } from "../command.ts";
import { limit, option, output } from "../options.ts";
import { printRows, timeField } from "../rows.ts";

export const commands = [
  command(
    "audit [dag_id]",
    {
      summary: "Show who triggered, cleared, marked or changed what, newest first",
      examples: ["audit", "audit orders -n 200 -o json"],
      options: { runId: option("--run-id <id>", "Only what concerns this run"), limit, output },
    },
    async ({ dagId, runId, limit, output }, session) => {
      const lines = await auditLog(await session.context({ dags: false }), { dagId, runId }, { limit });
      const rows = lines.map((line) => ({
        when: timeField(line.at),
        owner: line.actor,
        event: line.event,
        dag_id: line.dagId,
        run_id: line.runId,
        task_id: line.taskId,
        extra: line.detail,
      }));
      await printRows(output, rows, { empty: "The audit log has no such line." });
    },
  ),
];

import { listWorkers } from "../../operations/workers.ts";
import { command } from "../command.ts";
import { output } from "../options.ts";
import { printRows, timeField } from "../rows.ts";

export const commands = [
  command(
    "workers list",
    { summary: "List the live workers, their queues and their load", examples: ["workers list"], options: { output } },
    async ({ output }, session) => {
      const workers = await listWorkers(await session.context({ dags: false }));
      const rows = workers.map(({ startedAt, seenAt, ...worker }) => ({
        ...worker,
        started_at: timeField(startedAt),
        seen_at: timeField(seenAt),
      }));
      await printRows(output, rows, { empty: "No worker is running. Start one with: millrace worker" });
    },
  ),
];

import { once } from "node:events";
import { command } from "../command.ts";
import { settingFlag } from "../options.ts";

export const commands = [
  command(
    "api-server",
    {
      summary: "Serve the API and the web UI, without a scheduler",
      details: "It runs no task and loads no DAG file: it shows what a scheduler on the same database has stored.",
      examples: ["api-server --port 8081"],
      options: { host: settingFlag("host"), port: settingFlag("port") },
    },
    async (_, session) => {
      const stopping = session.stopOnSignals();
      const { serve } = await import("../serve.ts");
      const server = await serve(await session.app({ dags: false }));
      if (!stopping.aborted) await once(stopping, "abort");
      await server.close();
    },
  ),
];

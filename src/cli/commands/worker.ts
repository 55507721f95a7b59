import type { App } from "../../app/app.ts";
import { type OnStop, openForWorker, serveQueues, serveTry } from "../../app/run-worker.ts";
import { DEFAULT_QUEUE } from "../../model/defaults.ts";
import { UserError } from "../../model/errors.ts";
import { command } from "../command.ts";
import { option, settingFlag, withDefault } from "../options.ts";

function queueNames(given: string): string[] {
  const names = [...new Set(given.split(",").map((name) => name.trim()))].filter(Boolean);
  if (names.length === 0) throw new UserError("it names no queue. Give names with commas between them.");
  return names;
}

export const commands = [
  command(
    "worker",
    {
      summary: "Run tasks for the bullmq executor",
      details:
        "It needs the scheduler's database, Redis, key and packages, but not its DAG files. " +
        "SIGTERM lets its tasks finish. Ctrl-C, or a second signal, stops them, and they run again elsewhere.",
      examples: ["worker", "worker --queues default,reports --concurrency 8"],
      options: {
        queues: withDefault(option("-q, --queues <names>", "The queues to take tasks from", queueNames), DEFAULT_QUEUE),
        workerConcurrency: settingFlag("workerConcurrency"),
        token: option("--try <token>", "Run this one try and exit, as the kubernetes executor's Pods do"),
      },
    },
    async ({ queues, token }, session) => {
      const open = (): Promise<App> => session.app({ dags: false });
      const app = await openForWorker(open, session.settings, token !== undefined);
      const onStop: OnStop = (listener) => session.stopOnSignals(listener);
      await (token === undefined ? serveQueues(app, queues, onStop) : serveTry(app, token, onStop));
    },
  ),
];

import { createRequire } from "node:module";
import { taskServices } from "../operations/task-services.ts";
import { ProcessPool } from "../processes/process-pool.ts";
import type { App } from "./app.ts";
import { limitsOf } from "./settings.ts";

export function wirePool({ settings, store, context, report }: App): ProcessPool {
  return new ProcessPool({
    runnerPath: createRequire(import.meta.url).resolve("#runner"),
    dagsFolder: settings.dags,
    size: settings.parallelism,
    limits: limitsOf(settings),
    bundle: (hash) => store.catalog.bundle(hash),
    services: taskServices(context),
    logs: store.logs,
    onTrouble: report,
  });
}

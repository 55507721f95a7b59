import { createRequire } from "node:module";
import { taskServices } from "../operations/task-services.ts";
import type { PoolOptions } from "../processes/pool-options.ts";
import { ProcessPool } from "../processes/process-pool.ts";
import type { App } from "./app.ts";
import { limitsOf, type Settings } from "./settings.ts";

export function processPool(
  settings: Settings,
  ties: Pick<PoolOptions, "bundle" | "services" | "logs" | "onTrouble"> & Partial<PoolOptions>,
): ProcessPool {
  return new ProcessPool({
    runnerPath: createRequire(import.meta.url).resolve("#runner"),
    dagsFolder: settings.dags,
    size: settings.parallelism,
    limits: limitsOf(settings),
    ...ties,
  });
}

export function wirePool({ settings, store, context, report }: App, options?: Partial<PoolOptions>): ProcessPool {
  return processPool(settings, {
    bundle: (hash) => store.catalog.bundle(hash),
    services: taskServices(context),
    logs: store.logs,
    onTrouble: report,
    ...options,
  });
}

import { startEngine } from "../engine/engine.ts";
import { localExecutor } from "../executors/local.ts";
import type { EngineHandle, EngineOptions } from "../model/engine.ts";
import { systemClock } from "../model/time/clock.ts";
import type { App } from "./app.ts";
import { remoteExecutor } from "./executors.ts";
import { baseUrlOf, limitsOf } from "./settings.ts";

/** Starts the engine on the app's store, pool and settings. The caller holds the lock. */
export async function wireEngine(
  app: App,
  hooks: Pick<EngineOptions, "onCommit" | "onTrouble">,
): Promise<EngineHandle> {
  const { settings, store, scope } = app;
  const pool = await app.pool();
  return startEngine({
    ...hooks,
    store,
    scope,
    clock: systemClock,
    executor: (name) => (name === "local" ? localExecutor(pool) : remoteExecutor(app, name)),
    defaultExecutor: settings.executor,
    runCallback: (callback) => pool.runCallback(callback),
    parallelism: settings.parallelism,
    limits: limitsOf(settings),
    baseUrl: baseUrlOf(settings),
    random: Math.random,
    report: app.report,
  });
}

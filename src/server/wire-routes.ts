import { setMaxListeners } from "node:events";
import type { RequestListener } from "node:http";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import type { App } from "../app/app.ts";
import { baseUrlOf } from "../app/settings.ts";
import { systemClock as clock } from "../model/time/clock.ts";
import { ChangeFeed } from "./change-feed.ts";
import { httpApp } from "./http-app.ts";
import type { EngineMetrics } from "./metrics/engine-metrics.ts";
import { SignInThrottle } from "./sign-in-throttle.ts";

export function wireRoutes(app: App, metrics: EngineMetrics, closing: AbortSignal): RequestListener {
  const { settings, store, onCommit, report } = app;
  const trouble = (): string | null => app.trouble;
  // Each open stream listens to it.
  setMaxListeners(0, closing);
  return httpApp({
    context: app.context,
    baseUrl: new URL(baseUrlOf(settings)),
    allowedHosts: [settings.host, ...(settings.allowedHosts ?? [])],
    trustProxy: settings.trustProxy,
    webFolder: join(dirname(createRequire(import.meta.url).resolve("millrace/package.json")), "dist/web"),
    dagFolder: settings.dags,
    version: manifest.version,
    throttle: new SignInThrottle(clock),
    feed: new ChangeFeed({ store, clock, onCommit, trouble, leads: () => app.host.term !== undefined }),
    metrics,
    closing,
    trouble,
    report,
  });
}

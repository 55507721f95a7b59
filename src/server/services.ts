import type { Context } from "../operations/context.ts";
import type { ChangeFeed } from "./change-feed.ts";
import type { EngineMetrics } from "./metrics/engine-metrics.ts";
import type { SignInThrottle } from "./sign-in-throttle.ts";

/** What the routes of one server share. */
export interface Services {
  context(actor: string): Context;
  /** Where people reach it. Its path is the prefix behind a proxy. */
  baseUrl: URL;
  allowedHosts: string[];
  trustProxy: boolean;
  webFolder: string;
  dagFolder: string;
  version: string;
  throttle: SignInThrottle;
  feed: ChangeFeed;
  metrics: EngineMetrics;
  /** Aborts when the server begins to stop. */
  closing: AbortSignal;
  /** What is wrong with this process's engine. */
  trouble(): string | null;
  report(message: string): void;
}

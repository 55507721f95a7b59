import { bundleInLoad } from "./carried-files.ts";

/** A few stack frames. */
export interface Site {
  stack?: string;
}

// Enough to get out of a package that declares tasks for the user.
const FRAMES = 4;

/** Where `callee` was called from. */
export function callerOf(callee: (...args: never[]) => unknown): Site {
  const site: Site = {};
  // Only a draft is described. A task's process would spend most of a large DAG's loading time here.
  const bundle = bundleInLoad();
  if (bundle !== undefined && !bundle.draft) return site;
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = FRAMES;
  Error.captureStackTrace(site, callee);
  Error.stackTraceLimit = limit;
  return site;
}

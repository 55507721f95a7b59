/** A few stack frames. V8 writes `stack` out only when it is read, which a task's process never does. */
export interface Site {
  stack?: string;
}

// Enough to get out of a package that declares tasks for the user.
const FRAMES = 4;

/** Where `callee` was called from. */
export function callerOf(callee: (...args: never[]) => unknown): Site {
  const site: Site = {};
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = FRAMES;
  Error.captureStackTrace(site, callee);
  Error.stackTraceLimit = limit;
  return site;
}

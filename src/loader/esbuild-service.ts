import * as esbuild from "esbuild";

/** esbuild keeps a process of its own, which an idle scheduler need not pay for. The next use starts another. */
const IDLE_MS = 5000;

let users = 0;
let idleTimer: NodeJS.Timeout | undefined;

export async function withEsbuild<T>(use: (service: typeof esbuild) => Promise<T>): Promise<T> {
  users++;
  clearTimeout(idleTimer);
  try {
    return await use(esbuild);
  } finally {
    if (--users === 0) idleTimer = setTimeout(esbuild.stop, IDLE_MS).unref();
  }
}

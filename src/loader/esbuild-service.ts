/** esbuild keeps a process of its own, which an idle scheduler need not pay for. The next use starts another. */
const IDLE_MS = 5000;

let users = 0;
let idleTimer: NodeJS.Timeout | undefined;

export async function withEsbuild<T>(use: (esbuild: typeof import("esbuild")) => Promise<T>): Promise<T> {
  const esbuild = await import("esbuild");
  users++;
  clearTimeout(idleTimer);
  try {
    return await use(esbuild);
  } finally {
    if (--users === 0) idleTimer = setTimeout(esbuild.stop, IDLE_MS).unref();
  }
}

/** Subscribes to something, and returns a way to stop. */
export type Source = (wake: () => void) => () => void;

interface Wakeups {
  sources?: Source[];
  pollMs: number | (() => number);
  signal?: AbortSignal;
}

/**
 * Calls `look` until it finds something: at once, whenever a source fires, and every `pollMs`, since hints may be lost.
 * A source that fires during a look causes another, so nothing is missed. Resolves to undefined if `signal` aborts.
 */
export function lookUntil<T>(look: () => Promise<T | undefined>, options: Wakeups & { signal?: never }): Promise<T>;
export function lookUntil<T>(look: () => Promise<T | undefined>, options: Wakeups): Promise<T | undefined>;
export async function lookUntil<T>(
  look: () => Promise<T | undefined>,
  { sources = [], pollMs, signal }: Wakeups,
): Promise<T | undefined> {
  let wake = (): void => {};
  const onEvent = (): void => wake();
  const stops = sources.map((source) => source(onEvent));
  signal?.addEventListener("abort", onEvent);
  let timer: NodeJS.Timeout | undefined;
  try {
    while (!signal?.aborted) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const found = await look();
      if (found !== undefined) return found;
      timer = setTimeout(wake, typeof pollMs === "number" ? pollMs : pollMs());
      await woken;
      clearTimeout(timer);
    }
    return undefined;
  } finally {
    for (const stop of stops) stop();
    signal?.removeEventListener("abort", onEvent);
  }
}

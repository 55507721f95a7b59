import type { Backend } from "./database.ts";

/** Tells other processes of commits, at most once in `gapMs`, and always after the last. With no gap it sets no timer. */
export function commitHints(backend: Pick<Backend, "hint">, gapMs: number): { send(): void; flush(): void } {
  let timer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    backend.hint("commits");
  };
  return {
    flush,
    send() {
      if (gapMs === 0) backend.hint("commits");
      else timer ??= setTimeout(flush, gapMs).unref();
    },
  };
}

import { useEffect, useEffectEvent, useState } from "react";
import type { LogPage } from "../api/types.ts";
import { append, type Block, countMatches, FIRST_BLOCK } from "./log-text.ts";

const POLL_MS = 500;
const RETRY_MS = 3000;
/** How long a search may keep the page from drawing. */
const SLICE_MS = 12;

export type ReadLog = (cursor: number, signal: AbortSignal) => Promise<LogPage>;

interface Log {
  blocks: Block[];
  status: "loading" | "live" | "done";
  error: Error | null;
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Reads one log page by page, and goes on for as long as it grows. */
export function useLog(read: ReadLog): Log {
  const [log, setLog] = useState<Log>({ blocks: [FIRST_BLOCK], status: "loading", error: null });
  const readPage = useEffectEvent(read);
  useEffect(() => {
    const stop = new AbortController();
    void (async () => {
      let [blocks, cursor, shownAt] = [[FIRST_BLOCK], 0, 0];
      while (!stop.signal.aborted) {
        try {
          const page = await readPage(cursor, stop.signal);
          cursor = page.cursor;
          if (page.text !== "") blocks = append(blocks, page.text);
          // Drawing each page of a long log would take longer than reading it.
          if (page.more && Date.now() - shownAt < POLL_MS) continue;
          shownAt = Date.now();
          setLog({ blocks, status: page.more ? "loading" : page.live ? "live" : "done", error: null });
          if (page.more) continue;
          if (!page.live) return;
          await pause(POLL_MS);
        } catch (error) {
          setLog((old) => ({ ...old, error: error as Error }));
          await pause(RETRY_MS);
        }
      }
    })();
    return () => stop.abort();
  }, []);
  return log;
}

const counted = new WeakMap<Block, { pattern: RegExp; matches: number }>();

/** How many matches come before each block, and after the last one their total. Null until that is known. */
export function useMatches(blocks: Block[], pattern: RegExp | null): number[] | null {
  const [found, setFound] = useState<{ pattern: RegExp; before: number[] }>();
  useEffect(() => {
    if (pattern === null) return;
    let stopped = false;
    void (async () => {
      const before = [0];
      let sliceStart = performance.now();
      for (const block of blocks) {
        const known = counted.get(block);
        const matches = known?.pattern === pattern ? known.matches : countMatches(block, pattern);
        counted.set(block, { pattern, matches });
        before.push((before.at(-1) ?? 0) + matches);
        if (performance.now() - sliceStart < SLICE_MS) continue;
        await pause(0);
        if (stopped) return;
        sliceStart = performance.now();
      }
      setFound({ pattern, before });
    })();
    return () => {
      stopped = true;
    };
  }, [blocks, pattern]);
  return found?.pattern === pattern ? found.before : null;
}

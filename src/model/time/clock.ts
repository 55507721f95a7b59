export interface Clock {
  /** Wall time, for schedules and records. It can jump. */
  now(): number;
  /** For timeouts. Only differences mean anything. */
  monotonic(): number;
  /** Calls `callback` once after `delayMs` of monotonic time, however long that is. Returns a way to cancel. */
  after(delayMs: number, callback: () => void): () => void;
}

/** `setTimeout` fires at once when given more than this. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  monotonic: () => performance.now(),
  after(delayMs, callback) {
    let timer: NodeJS.Timeout;
    const wait = (leftMs: number): void => {
      timer =
        leftMs > LONGEST_TIMER_MS
          ? setTimeout(wait, LONGEST_TIMER_MS, leftMs - LONGEST_TIMER_MS)
          : setTimeout(callback, leftMs);
    };
    wait(delayMs);
    return () => clearTimeout(timer);
  },
};

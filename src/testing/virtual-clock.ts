import type { Clock } from "../model/time/clock.ts";

/** Time that passes only when it is told to. */
export class VirtualClock implements Clock {
  /** Few at any time: the engine keeps its own timers behind one of these. */
  readonly #timers = new Set<{ at: number; callback(): void }>();
  #elapsed = 0;
  #origin: number;

  constructor(now: number) {
    this.#origin = now;
  }

  now(): number {
    return this.#origin + this.#elapsed;
  }

  monotonic(): number {
    return this.#elapsed;
  }

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.#elapsed + Math.max(0, delayMs), callback };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** The wall time of the next timer, or Infinity. */
  get nextAt(): number {
    return this.#origin + Math.min(...Array.from(this.#timers, ({ at }) => at));
  }

  /** Moves to the next timer and fires it. With none up to the wall time `limit`, it moves to a finite limit and returns false. */
  step(limit = Infinity): boolean {
    const [next] = [...this.#timers].sort((a, b) => a.at - b.at);
    if (next === undefined || this.#origin + next.at > limit) {
      if (limit !== Infinity) this.#elapsed = Math.max(this.#elapsed, limit - this.#origin);
      return false;
    }
    this.#timers.delete(next);
    this.#elapsed = next.at;
    next.callback();
    return true;
  }

  /** Sets the wall clock forwards or back. Timers do not notice. */
  jump(byMs: number): void {
    this.#origin += byMs;
  }
}

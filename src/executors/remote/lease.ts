import { beatMsOf } from "./timing.ts";

/** Heartbeats' worth of time that a worker keeps in hand: one for its tries to end after SIGTERM, and one to spare. */
const RESERVE_BEATS = 2;

/** A worker's right to run tries. It ends early enough that they are gone before a scheduler counts them as lost. */
export class Lease {
  readonly #lengthMs: number;
  readonly #onLapse: () => void;
  #endsAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;

  constructor(timeoutMs: number, onLapse: () => void) {
    this.#lengthMs = timeoutMs - RESERVE_BEATS * beatMsOf(timeoutMs);
    this.#onLapse = onLapse;
  }

  get valid(): boolean {
    return performance.now() < this.#endsAt;
  }

  /** Counts from before the heartbeat was sent, which is earlier than any scheduler can have seen it. */
  async renew(heartbeat: () => Promise<void>): Promise<void> {
    const endsAt = performance.now() + this.#lengthMs;
    await heartbeat();
    // After a freeze, the reply may be read before the timer fires.
    if (this.#timer && !this.valid) this.#lapse();
    clearTimeout(this.#timer);
    this.#endsAt = endsAt;
    this.#timer = setTimeout(() => this.#lapse(), endsAt - performance.now()).unref();
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #lapse(): void {
    this.release();
    this.#endsAt = Number.NEGATIVE_INFINITY;
    this.#onLapse();
  }
}

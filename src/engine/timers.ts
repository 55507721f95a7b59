import { Heap, type Placed } from "./heap.ts";

export interface Timer extends Placed {
  readonly at: number;
  /** Whether an engine that waits for it still has work to do. A retry is work; a timeout or a tick is not. */
  readonly keepsBusy: boolean;
  readonly fire: () => void;
}

/** Things to do at a wall time. They fire inside a turn, so the engine needs only one real timer. */
export class Timers {
  readonly #heap = new Heap<Timer>((a, b) => a.at < b.at);
  #busy = 0;

  get nextAt(): number {
    return this.#heap.top?.at ?? Infinity;
  }

  get busy(): boolean {
    return this.#busy > 0;
  }

  set(at: number, keepsBusy: boolean, fire: () => void): Timer {
    const timer = { at, keepsBusy, fire, position: -1 };
    this.#heap.add(timer);
    this.#busy += Number(keepsBusy);
    return timer;
  }

  cancel(timer: Timer | undefined): void {
    if (timer === undefined || timer.position < 0) return;
    this.#heap.remove(timer);
    this.#busy -= Number(timer.keepsBusy);
  }

  fireDue(now: number, most: number): void {
    for (let fired = 0; fired < most && this.nextAt <= now; fired++) {
      const timer = this.#heap.top as Timer;
      this.cancel(timer);
      timer.fire();
    }
  }
}

import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

import type { FailureListener } from "./outage.ts";

const RETRY_MS = 200;

/** Does one piece of work at a time, on all that was added meanwhile, and repeats it until it succeeds. */
export class Batches<Item = void> {
  readonly #work: (items: Item[]) => Promise<unknown>;
  readonly #onFailure: FailureListener;
  #open: Item[] | undefined;
  #last: Promise<void> = Promise.resolve();
  #patient: boolean;

  /** Without `patient`, each batch gets one attempt: for work that comes round again anyway. */
  constructor(work: (items: Item[]) => Promise<unknown>, onFailure: FailureListener, { patient = true } = {}) {
    this.#patient = patient;
    this.#work = work;
    this.#onFailure = onFailure;
  }

  /** Resolves when the item's batch is done, or given up. Never rejects. */
  add(item: Item): Promise<void> {
    if (this.#open === undefined) {
      const items: Item[] = [];
      this.#open = items;
      this.#last = this.#last.then(() => this.#run(items));
    }
    this.#open.push(item);
    return this.#last;
  }

  /** Resolves when all that was added so far is done, or given up. */
  settled(): Promise<void> {
    return this.#last;
  }

  /** From now on, what fails is given up. */
  close(): Promise<void> {
    this.#patient = false;
    return this.#last;
  }

  async #run(items: Item[]): Promise<void> {
    await nextTurn();
    this.#open = undefined;
    do {
      try {
        await this.#work(items);
        return this.#onFailure(null);
      } catch (error) {
        this.#onFailure(error);
      }
      if (this.#patient) await sleep(RETRY_MS);
    } while (this.#patient);
  }
}

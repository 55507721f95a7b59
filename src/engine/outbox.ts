import type { CallbackRecord } from "../model/callbacks.ts";
import type { EngineOptions } from "../model/engine.ts";
import { messageOf } from "../model/errors.ts";
import { statePhrase } from "../rules/phrases.ts";
import type { Scope } from "./scope.ts";

const AT_ONCE = 8;
const PAGE = 256;
/** While more callbacks are due, so many outcomes share a commit. */
const OUTCOMES_PER_COMMIT = 64;
const RETRY_DELAYS_MS = [1000, 4000, 60_000, 600_000];
/** So many of those retries are soon enough for a command to wait for. */
const QUICK_RETRIES = 2;

/** One function hears of one instance's states in order. */
function sequenceOf({ runKey, bundle, target, facts }: CallbackRecord): string {
  return `${runKey} ${bundle} ${target.kind} ${target.index} ${facts.mapIndex} ${facts.taskId}`;
}

/** Delivers the stored callbacks, each at least once. What they do changes no run and no task. */
export class Outbox {
  /** Attempts that have ended and are not yet committed, oldest first. */
  readonly outcomes: CallbackRecord[] = [];
  /** When the first stored callback that is not due yet will be. */
  nextAt = Infinity;
  /** Whether it is time to commit the outcomes. */
  outcomesDue = false;
  readonly #options: EngineOptions;
  readonly #scope: Scope;
  readonly #wake: () => void;
  /** The callback under way in each sequence, until its outcome is committed. */
  readonly #underWay = new Map<string, number>();
  #due: CallbackRecord[] = [];
  #running = 0;
  #unread = true;
  #retrySoon = false;

  constructor(options: EngineOptions, scope: Scope, wake: () => void) {
    this.#options = options;
    this.#scope = scope;
    this.#wake = wake;
  }

  get delivering(): boolean {
    return this.#underWay.size > 0;
  }

  get busy(): boolean {
    return this.delivering || this.#retrySoon;
  }

  /** The store may hold callbacks that this has not seen. */
  hint(): void {
    this.#unread = true;
  }

  /** The store may have lost callbacks that this has seen. */
  forget(): void {
    this.#due = [];
    this.#unread = true;
  }

  /** The first `count` outcomes are committed. */
  acknowledge(count: number): void {
    for (const outcome of this.outcomes.splice(0, count)) this.#underWay.delete(sequenceOf(outcome));
    this.outcomesDue &&= this.outcomes.length > 0;
  }

  async deliver(now: number): Promise<void> {
    if (this.nextAt <= now) [this.nextAt, this.#unread] = [Infinity, true];
    this.#startDue();
    if (!this.#unread || this.#running >= AT_ONCE) return;
    const pending = await this.#options.store.callbacks.pending(PAGE);
    const later = pending.filter(({ dueAt }) => dueAt > now);
    const underWay = new Set(this.#underWay.values());
    this.#due = pending.filter(({ id, dueAt }) => dueAt <= now && !underWay.has(id));
    this.#unread = pending.length === PAGE && later.length === 0;
    this.nextAt = later[0]?.dueAt ?? Infinity;
    this.#retrySoon = later.some(({ attempts }) => attempts > 0 && attempts <= QUICK_RETRIES);
    this.#startDue();
  }

  #startDue(): void {
    for (let index = 0; index < this.#due.length && this.#running < AT_ONCE; ) {
      const callback = this.#due[index] as CallbackRecord;
      const sequence = sequenceOf(callback);
      if (this.#underWay.has(sequence)) {
        index++;
        continue;
      }
      this.#due.splice(index, 1);
      this.#underWay.set(sequence, callback.id);
      this.#running++;
      void this.#attempt(callback)
        .catch((error) => this.#outcome(callback, messageOf(error)))
        .then((outcome) => this.#ended(outcome));
    }
  }

  #ended(outcome: CallbackRecord): void {
    this.#running--;
    this.outcomes.push(outcome);
    const hasRoom = this.outcomes.length < OUTCOMES_PER_COMMIT;
    if (hasRoom && this.#scope.leaving === undefined) this.#startDue();
    if (this.#running === AT_ONCE) return;
    this.outcomesDue = true;
    this.#wake();
  }

  async #attempt(stored: CallbackRecord): Promise<CallbackRecord> {
    let callback = stored;
    if (stored.target.event === "deadline" && stored.attempts === 0) {
      // It was written with the run, and has to say how things stand now.
      const [run] = await this.#options.store.runs.list({ keys: [stored.runKey] });
      if (run === undefined || run.state === "success") return { ...stored, state: "dropped" };
      const reason = `at its deadline the run ${statePhrase(run.state)}${run.reason === null ? "" : `: ${run.reason}`}`;
      callback = { ...stored, facts: { ...stored.facts, state: run.state, reason } };
    }
    return this.#outcome(callback, await this.#options.runCallback(callback));
  }

  #outcome(callback: CallbackRecord, error: string | null): CallbackRecord {
    const ended = { ...callback, attempts: callback.attempts + 1, error };
    const delayMs = RETRY_DELAYS_MS[callback.attempts];
    if (error === null) return { ...ended, state: "done" };
    return delayMs === undefined
      ? { ...ended, state: "failed" }
      : { ...ended, dueAt: this.#options.clock.now() + delayMs };
  }
}

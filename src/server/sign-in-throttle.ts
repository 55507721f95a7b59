import type { Clock } from "../model/time/clock.ts";
import { HttpError } from "./http-error.ts";

const WINDOW_MS = 5 * 60_000;
const FAILURES_PER_ACCOUNT = 10;
const FAILURES_PER_ADDRESS = 100;
const MOST_TALLIES = 10_000;

interface Tally {
  failures: number;
  endsAt: number;
}

/** Limits guesses by address, so that a stranger elsewhere cannot lock a user out. */
export class SignInThrottle {
  readonly #clock: Clock;
  /** Oldest first, as every window is equally long. */
  readonly #tallies = new Map<string, Tally>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** An attempt counts as failed until it has succeeded, so that guesses sent all at once are limited too. */
  async attempt<T>(address: string, username: string, check: () => Promise<T | undefined>): Promise<T | undefined> {
    const tallies = [
      this.#tally(address, FAILURES_PER_ADDRESS),
      this.#tally(`${address} ${username}`, FAILURES_PER_ACCOUNT),
    ];
    for (const tally of tallies) tally.failures++;
    const result = await check();
    if (result !== undefined) for (const tally of tallies) tally.failures--;
    return result;
  }

  #tally(key: string, mostFailures: number): Tally {
    const now = this.#clock.monotonic();
    for (const [oldKey, { endsAt }] of this.#tallies) {
      if (endsAt > now && this.#tallies.size < MOST_TALLIES) break;
      this.#tallies.delete(oldKey);
    }
    const tally = this.#tallies.get(key) ?? { failures: 0, endsAt: now + WINDOW_MS };
    this.#tallies.set(key, tally);
    if (tally.failures < mostFailures) return tally;
    const seconds = Math.ceil((tally.endsAt - now) / 1000);
    throw new HttpError(429, `Too many failed sign-ins. Try again in ${seconds} seconds.`, {
      "retry-after": String(seconds),
    });
  }
}

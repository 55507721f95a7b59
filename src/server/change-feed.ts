import type { ChangeSet, Store } from "../model/store.ts";
import type { Clock } from "../model/time/clock.ts";
import type { ChangeNotice } from "../model/views.ts";
import { PendingChanges } from "./pending-changes.ts";

const GAP_MS = 100;
const LEADER_POLL_MS = 2000;
/** Another process's hints may be lost, so this often its work is assumed. */
const POLLS_PER_REFRESH = 5;

export interface FeedSources {
  store: Pick<Store, "onHint" | "leader">;
  clock: Clock;
  onCommit(listener: (changes: ChangeSet) => void): () => void;
  /** Whether the engine is in this process, so that `onCommit` tells all. */
  leads(): boolean;
  trouble(): string | null;
}

/** Gathers changes into at most one notice in 100 ms. While nobody listens, it listens to nothing. */
export class ChangeFeed {
  readonly #sources: FeedSources;
  readonly #listeners = new Set<(notice: ChangeNotice) => void>();
  readonly #pending = new PendingChanges();
  #stops: (() => void)[] = [];
  #cancelSend: (() => void) | undefined;
  #sentAt = Number.NEGATIVE_INFINITY;

  constructor(sources: FeedSources) {
    this.#sources = sources;
  }

  get listeners(): number {
    return this.#listeners.size;
  }

  /** Returns a way to stop. */
  listen(listener: (notice: ChangeNotice) => void): () => void {
    if (this.#listeners.size === 0) this.#start();
    this.#listeners.add(listener);
    return () => {
      if (!this.#listeners.delete(listener) || this.#listeners.size > 0) return;
      for (const stop of this.#stops) stop();
      this.#cancelSend?.();
      this.#cancelSend = undefined;
      this.#pending.take();
    };
  }

  #start(): void {
    const { store, onCommit, leads } = this.#sources;
    this.#stops = [
      onCommit((changes) => {
        this.#pending.addCommit(changes);
        this.#sendSoon();
      }),
      store.onHint("commits", () => leads() || this.#add({ everything: true })),
      store.onHint("edits", () => this.#add({ topics: ["dags", "assets", "audit"] })),
      this.#watchLeader(),
    ];
  }

  #watchLeader(): () => void {
    const { store, clock, leads, trouble } = this.#sources;
    let cancel: (() => void) | undefined;
    let stopped = false;
    const poll = async (count: number, before?: string): Promise<void> => {
      const now = JSON.stringify([await store.leader().catch(() => "unknown"), trouble()]);
      if (stopped) return;
      const refresh = count % POLLS_PER_REFRESH === 0 && !leads();
      if (before !== undefined && (now !== before || refresh)) this.#add({ everything: true });
      cancel = clock.after(LEADER_POLL_MS, () => void poll(count + 1, now));
    };
    void poll(0);
    return () => {
      stopped = true;
      cancel?.();
    };
  }

  #add(changes: Partial<ChangeNotice>): void {
    this.#pending.add(changes);
    this.#sendSoon();
  }

  #sendSoon(): void {
    const { clock } = this.#sources;
    this.#cancelSend ??= clock.after(Math.max(0, this.#sentAt + GAP_MS - clock.monotonic()), () => {
      this.#cancelSend = undefined;
      const notice = this.#pending.take();
      if (notice === undefined) return;
      this.#sentAt = clock.monotonic();
      for (const listener of this.#listeners) listener(notice);
    });
  }
}

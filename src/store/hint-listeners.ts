import type { Hint } from "../model/store.ts";

export const HINTS: Hint[] = ["commands", "replies", "commits", "edits", "results", "stops"];

/** Those in this process who wait for hints. */
export class HintListeners {
  readonly #all = new Set<{ hint: Hint; listener: () => void }>();

  add(hint: Hint, listener: () => void): () => void {
    const entry = { hint, listener };
    this.#all.add(entry);
    return () => this.#all.delete(entry);
  }

  tell(hint: string | null | undefined): void {
    for (const entry of [...this.#all]) if (entry.hint === hint) entry.listener();
  }
}

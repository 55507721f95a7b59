import type { ChangeSet } from "../model/store.ts";
import type { ChangeNotice, ChangeTopic } from "../model/views.ts";

/** Past this many runs or DAGs, a notice says `everything`, so that none grows however long it waits. */
const MOST_LISTED = 400;

const TOPIC_OF = [
  ["dags", "dags"],
  ["backfills", "backfills"],
  ["pools", "pools"],
  ["removedPools", "pools"],
  ["assetEvents", "assets"],
  ["callbacks", "callbacks"],
  ["audit", "audit"],
] as const satisfies [keyof ChangeSet, ChangeTopic][];

/** Changes that have not been sent yet, merged. */
export class PendingChanges {
  #everything = false;
  readonly #runKeys = new Set<number>();
  readonly #dagIds = new Set<string>();
  readonly #topics = new Set<ChangeTopic>();

  /** On the engine's hot path. */
  addCommit(changes: ChangeSet): void {
    if (this.#everything) return;
    for (const { runKey } of changes.instances) this.#runKeys.add(runKey);
    for (const { key, dagId } of changes.runs) {
      this.#runKeys.add(key);
      this.#dagIds.add(dagId);
    }
    for (const [field, topic] of TOPIC_OF) if (changes[field].length > 0) this.#topics.add(topic);
    this.#everything = changes.removedRuns.length > 0 || changes.removedDags.length > 0 || this.#overflows();
  }

  add({ everything = false, runKeys = [], dagIds = [], topics = [] }: Partial<ChangeNotice>): void {
    if (this.#everything) return;
    for (const key of runKeys) this.#runKeys.add(key);
    for (const dagId of dagIds) this.#dagIds.add(dagId);
    for (const topic of topics) this.#topics.add(topic);
    this.#everything = everything || this.#overflows();
  }

  /** Undefined when nothing has changed. */
  take(): ChangeNotice | undefined {
    const everything = this.#everything;
    const drain = <T>(set: Set<T>): T[] => {
      const items = everything ? [] : [...set];
      set.clear();
      return items;
    };
    this.#everything = false;
    const notice = {
      everything,
      runKeys: drain(this.#runKeys),
      dagIds: drain(this.#dagIds),
      topics: drain(this.#topics),
    };
    return everything || notice.runKeys.length + notice.dagIds.length + notice.topics.length > 0 ? notice : undefined;
  }

  #overflows(): boolean {
    return this.#runKeys.size > MOST_LISTED || this.#dagIds.size > MOST_LISTED;
  }
}

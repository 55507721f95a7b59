export interface TidyOptions {
  now: number;
  /** Logs go this long after their run has ended. Left out, they stay as long as their run. */
  logRetentionMs?: number;
  /** Do nothing if any process has tidied within this time. */
  restMs?: number;
  /** Stops between two steps. */
  signal?: AbortSignal;
}

/** What `db clean` may remove besides runs. */
export interface HistoryRange {
  before: number;
  /** Left out for all, and then audit lines of no DAG go too. */
  dagIds?: string[];
  /** Included. Each asset's latest event stays all the same. */
  assetEventsUpTo: number;
  keptBackfills: number[];
}

export interface HistoryCounts {
  auditLines: number;
  assetEvents: number;
  backfills: number;
}

/** Work on the store itself. All of it is safe beside a scheduler, and holds one up only for moments. */
export interface Upkeep {
  /** Removes code that nothing uses, old replies to commands, and logs that have expired or have no run. */
  tidy(options: TidyOptions): Promise<void>;
  countHistory(range: HistoryRange): Promise<HistoryCounts>;
  removeHistory(range: HistoryRange): Promise<HistoryCounts>;
  /** Encrypts every variable and connection under a new key. `place` is where that key is. */
  rotateKey(): Promise<{ secrets: number; place: string }>;
}

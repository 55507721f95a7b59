import type { DagRecord } from "../model/catalog.ts";
import type { BackfillRecord } from "../model/records.ts";
import type { ActiveRun, StoredRun } from "./active-run.ts";
import type { Timer } from "./timers.ts";

/** What the engine keeps of a DAG between its runs. */
export interface DagEntry {
  readonly record: DagRecord;
  maxActiveRuns: number;
  /** By backfill id; null for the lane of all other runs. */
  readonly lanes: Map<number | null, Lane>;
  /** Runs in memory that have asked about earlier runs. */
  readonly lookingBack: Set<ActiveRun>;
  nextTick: Timer | undefined;
  /** The version that its schedule was last worked out from; null for a stale DAG. */
  scheduledVersion: string | null | undefined;
  /** A run is due, but `maxActiveRuns` leaves no room for it. */
  overdue: boolean;
}

/** The runs that share one limit on active runs: a backfill's, or all the others of a DAG. */
export class Lane {
  readonly dag: DagEntry;
  readonly backfill: BackfillRecord | null;
  readonly active = new Set<ActiveRun>();
  /** The queued runs that go next, oldest first. */
  ready: StoredRun[] = [];
  /** Whether the store may hold queued runs that could go and are not in `ready`. */
  more = false;

  constructor(dag: DagEntry, backfill: BackfillRecord | null) {
    this.dag = dag;
    this.backfill = backfill;
  }

  get limit(): number {
    return this.backfill?.maxActiveRuns ?? this.dag.maxActiveRuns;
  }
}

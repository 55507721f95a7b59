import type { DagVersion } from "../model/catalog.ts";
import type { InstanceRecord, RunRecord } from "../model/runs.ts";
import type { EncodedValue } from "../model/values.ts";
import { graphOf, type Mapping } from "../rules/dag-graph.ts";
import type { CatchupWindow } from "../rules/earlier-runs.ts";
import { type Cell, RunGraph, type RunTask } from "../rules/run-graph.ts";
import { type Claim, isHeldByPause } from "../rules/slots.ts";
import type { Line } from "./gates.ts";
import type { Lane } from "./lane.ts";
import type { Timer } from "./timers.ts";

export type ActiveCell = Cell<ActiveRun>;
export type ActiveTask = RunTask<ActiveRun>;

/** A run as the store has it. */
export interface StoredRun {
  record: RunRecord;
  version: DagVersion;
  instances: InstanceRecord[];
}

/** A try that holds slots, from its admission until its result. */
export interface LiveTry {
  readonly token: string;
  readonly cell: ActiveCell;
  readonly claims: readonly Claim[];
}

/** What earlier runs mean for a task. `blocker` names the run and task that it waits for. */
export type PastAnswer =
  { is: "free"; window: CatchupWindow | null } | { is: "blocked"; blocker: string; reason: string };

/** A run in the engine's memory, with all that it waits for. */
export class ActiveRun extends RunGraph {
  readonly record: RunRecord;
  readonly bundle: string;
  readonly lane: Lane;
  /** Rises with each run that is taken into memory. */
  readonly order: number;
  readonly live = new Set<LiveTry>();
  readonly lines = new Map<ActiveTask, Line>();
  readonly retries = new Map<ActiveCell, Timer>();
  readonly past = new Map<ActiveTask, PastAnswer>();
  /** The items of each mapping that has been expanded since the run was taken into memory. */
  readonly lists = new Map<Mapping, EncodedValue[]>();
  timeout: Timer | undefined;
  /** When it had ended before a mark opened it. A mark that makes no new work leaves its duration as it was. */
  endedAt: number | null = null;
  /** The time that a halted run's cleanups had is up. */
  cleanupOver = false;
  /** Its rules threw. It stays as it is until a command or a restart builds it afresh. */
  setAside = false;

  constructor({ record, version, instances }: StoredRun, lane: Lane, order: number) {
    super(graphOf(version.spec), instances);
    this.record = record;
    this.bundle = version.bundle;
    this.lane = lane;
    this.order = order;
  }

  get paused(): boolean {
    return isHeldByPause(this.record, this.lane.dag.record);
  }
}

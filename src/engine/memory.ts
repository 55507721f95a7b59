import type { EngineOptions } from "../model/engine.ts";
import type { ListenerEvent } from "../model/spec.ts";
import type { Store } from "../model/store.ts";
import type { ActiveRun, ActiveTask, LiveTry } from "./active-run.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { Gates } from "./gates.ts";
import type { DagEntry, Lane } from "./lane.ts";
import type { Scope } from "./scope.ts";
import { Timers } from "./timers.ts";
import { Turn } from "./turn.ts";

type LastIds = Awaited<ReturnType<Store["lastIds"]>>;

/** All that the engine can rebuild from the store. When a turn fails, it is thrown away whole. */
export class Memory {
  readonly options: EngineOptions;
  readonly store: Store;
  readonly scope: Scope;
  readonly dispatcher: Dispatcher;
  readonly lastIds: LastIds;
  /** One reading of the clock for all that a turn decides. */
  now: number;
  turn = new Turn();

  readonly dags = new Map<string, DagEntry>();
  readonly runs = new Map<number, ActiveRun>();
  readonly live = new Map<string, LiveTry>();
  readonly gates = new Gates();
  readonly timers = new Timers();
  readonly listeners = new Map<ListenerEvent, { bundle: string; index: number }[]>();
  /** The DAGs that are scheduled on each asset. */
  readonly consumers = new Map<string, Set<string>>();
  /** Tasks that wait for an earlier run, by the run and task that they wait for. */
  readonly pastWaiters = new Map<string, Set<ActiveTask>>();
  runsTakenIn = 0;

  // To look at before this turn commits.
  readonly stirredRuns = new Set<ActiveRun>();
  readonly stirredLanes = new Set<Lane>();

  // Work that reads the store, and so waits for the start of a turn, when the store has all that memory has.
  readonly pastToRead = new Set<ActiveTask>();
  readonly listsToRead = new Set<ActiveTask>();
  readonly dagsToSchedule = new Set<string>();
  readonly lanesToRefill = new Set<Lane>();
  readonly backfillsToFeed = new Set<Lane>();

  constructor(options: EngineOptions, scope: Scope, dispatcher: Dispatcher, lastIds: LastIds) {
    this.options = options;
    this.store = options.store;
    this.scope = scope;
    this.dispatcher = dispatcher;
    this.lastIds = lastIds;
    this.now = options.clock.now();
  }

  get hasReads(): boolean {
    const forRuns = this.pastToRead.size + this.listsToRead.size;
    const forDags = this.dagsToSchedule.size + this.lanesToRefill.size + this.backfillsToFeed.size;
    return this.scope.leaving === undefined && forRuns + forDags > 0;
  }

  holds(run: ActiveRun): boolean {
    return this.runs.get(run.record.key) === run;
  }

  /** Whether this engine may start a run's tasks. */
  drives(run: ActiveRun): boolean {
    return this.scope.covers(run.record) && !run.paused;
  }
}

import type { EngineScope } from "../../model/engine.ts";
import type { RunRecord } from "../../model/runs.ts";
import type { Leader, Store } from "../../model/store.ts";
import type { Context } from "../context.ts";
import { type FoundDag, findDag } from "../dags.ts";
import type { Account } from "./account.ts";
import { explainRun } from "./run.ts";
import { type RunSample, type SampleCell, sampleRun } from "./run-sample.ts";
import { explainCell } from "./waiting.ts";

/** One look at the store, in which nothing is read or explained twice. Its steps are taken one at a time. */
export class Inquiry {
  readonly context: Context;
  readonly store: Store;
  readonly now: number;
  readonly #scope: EngineScope | undefined;
  readonly #known = new Map<unknown, unknown>();

  /** `scope` is what the engine runs, for a caller who knows better than the lock does. */
  constructor(context: Context, scope?: EngineScope) {
    this.context = context;
    this.store = context.store;
    this.now = context.clock.now();
    this.#scope = scope;
  }

  /** Until `find` has its answer, a question that leads back here gets `meanwhile`. */
  async once<T>(key: unknown, find: () => Promise<T>, meanwhile?: T): Promise<T> {
    if (this.#known.has(key)) return this.#known.get(key) as T;
    if (meanwhile !== undefined) this.#known.set(key, meanwhile);
    // Starts a new stack, since a chain of causes may be thousands long.
    await undefined;
    const found = await find();
    this.#known.set(key, found);
    return found;
  }

  // A run's account draws on its tasks', and theirs on other runs and tasks. These two close that circle.
  explainRun(run: RunRecord): Promise<Account> {
    return explainRun(this, run);
  }

  explainCell(cell: SampleCell): Promise<Account> {
    return explainCell(this, cell);
  }

  sample(run: RunRecord, wantedIndex = -1): Promise<RunSample> {
    return this.once(`sample ${run.key}`, () => sampleRun(this.store, run, wantedIndex));
  }

  dag(dagId: string): Promise<FoundDag> {
    return this.once(`dag ${dagId}`, () => findDag(this.context, dagId));
  }

  leader(): Promise<Leader | undefined> {
    return this.once("leader", () => this.store.leader());
  }

  /** `commands` when nothing starts tasks. */
  async scope(): Promise<EngineScope> {
    return this.#scope ?? (await this.leader())?.scope ?? "commands";
  }
}

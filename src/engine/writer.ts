import type { EngineOptions } from "../model/engine.ts";
import { messageOf } from "../model/errors.ts";
import { CommandQueue } from "./commands/command-queue.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Memory } from "./memory.ts";
import { Outbox } from "./outbox.ts";
import { doReads } from "./reads.ts";
import { recover } from "./recover.ts";
import { setAside } from "./residency.ts";
import { Scope } from "./scope.ts";
import { sendTries } from "./send-tries.ts";
import { admit, settle } from "./settle.ts";
import { finishTry, noteStart } from "./tries.ts";
import { Turn } from "./turn.ts";

/** The most results, and the most timers, that one turn takes. */
const BATCH = 2000;

/** Takes the engine's turns: events in, rules applied, one commit, and only then any effect on the outside. */
export class Writer {
  readonly scope: Scope;
  readonly dispatcher: Dispatcher;
  readonly commands: CommandQueue;
  readonly outbox: Outbox;
  /** Undefined until the first turn, and after one that failed. */
  memory: Memory | undefined;
  readonly #options: EngineOptions;
  /** Commands and reads take turns, so that a flood of one cannot starve the other. */
  #readsFirst = false;

  constructor(options: EngineOptions, wake: () => void) {
    this.#options = options;
    this.scope = new Scope(options.scope);
    this.dispatcher = new Dispatcher(options, wake);
    this.commands = new CommandQueue(options.store);
    this.outbox = new Outbox(options, this.scope, wake);
  }

  get hasWork(): boolean {
    const { dispatcher, outbox } = this;
    if (dispatcher.resultsDue || dispatcher.startsDue || outbox.outcomesDue) return true;
    return this.commands.hasWork || (this.memory?.hasReads ?? true);
  }

  /** When time alone will bring more work. */
  get nextAt(): number {
    return Math.min(this.memory?.timers.nextAt ?? Infinity, this.#delivers ? this.outbox.nextAt : Infinity);
  }

  /** Whether something will move without a person or a new tick. */
  get busy(): boolean {
    return this.dispatcher.sent.size > 0 || this.outbox.busy || (this.memory?.timers.busy ?? true);
  }

  get #delivers(): boolean {
    return this.scope.kind !== "commands" && this.scope.leaving === undefined;
  }

  /**
   * Resolves to whether it had anything to commit.
   * If it throws, memory is gone. Results and commands stay, for the next turn to apply to what the store then has.
   */
  async takeTurn(): Promise<boolean> {
    try {
      const memory = await this.#prepare();
      const results = this.#applyEvents(memory);
      settle(memory);
      admit(memory);
      return await this.#commitAndAct(memory, results);
    } catch (error) {
      this.memory = undefined;
      this.commands.failed(messageOf(error));
      this.outbox.forget();
      throw error;
    }
  }

  /** The part of a turn that reads the store: a recovery, one command, or what the last turn asked to have read. */
  async #prepare(): Promise<Memory> {
    if (this.memory === undefined) {
      this.memory = new Memory(this.#options, this.scope, this.dispatcher, await this.#options.store.lastIds());
      await recover(this.memory);
      return this.memory;
    }
    const memory = this.memory;
    memory.now = this.#options.clock.now();
    const mayCommand = this.commands.hasWork && !(this.#readsFirst && memory.hasReads);
    this.#readsFirst = mayCommand && (await this.commands.carryOutNext(memory));
    if (!this.#readsFirst && memory.hasReads) await doReads(memory);
    return memory;
  }

  /** Returns how many results it took. */
  #applyEvents(memory: Memory): number {
    const { dispatcher } = this;
    memory.now = this.#options.clock.now();
    const results = dispatcher.results.slice(0, BATCH);
    for (const result of results) {
      const live = memory.live.get(result.token);
      // A repeat, or a try that is no longer current.
      if (live === undefined) continue;
      try {
        finishTry(memory, live, result);
      } catch (error) {
        setAside(memory, live.cell.task.run, error);
      }
    }
    if (dispatcher.startsDue) {
      dispatcher.startsDue = false;
      for (const { token, cell } of memory.live.values()) noteStart(memory, cell, dispatcher.sent.get(token));
    }
    memory.timers.fireDue(memory.now, BATCH);
    return results.length;
  }

  async #commitAndAct(memory: Memory, results: number): Promise<boolean> {
    const { dispatcher, outbox } = this;
    const { turn } = memory;
    const outcomes = outbox.outcomes.length;
    turn.changes.callbacks.push(...outbox.outcomes);
    const changes = turn.seal();
    if (changes !== undefined) await this.#options.store.commit(changes);
    memory.turn = new Turn();

    dispatcher.acknowledge(results);
    outbox.acknowledge(outcomes);
    this.commands.committed();
    const sending = sendTries(memory, turn.starts);
    if (changes !== undefined) this.#options.onCommit?.(changes, turn.transitions);
    await sending;
    for (const { token, cell } of turn.adoptions) {
      const { ledger, runKey } = cell.record;
      if (ledger?.executor !== undefined) dispatcher.adopt(ledger.executor, token, runKey);
    }
    for (const { token, reason } of turn.stops) dispatcher.stop(token, reason);

    const { callbacks, removedRuns, removedDags } = turn.changes;
    if (removedRuns.length + removedDags.length > 0) outbox.forget();
    if (callbacks.some(({ state }) => state === "pending")) outbox.hint();
    if (this.#delivers) await outbox.deliver(memory.now);
    return changes !== undefined;
  }
}

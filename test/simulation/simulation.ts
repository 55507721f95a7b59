import { setImmediate } from "node:timers/promises";
import { Engine } from "../../src/engine/engine.ts";
import type { Command } from "../../src/model/commands.ts";
import type { EngineOptions, EngineScope } from "../../src/model/engine.ts";
import type { DagSpec } from "../../src/model/spec.ts";
import type { ChangeSet, Store } from "../../src/model/store.ts";
import { openMemoryStore } from "../../src/store/open-store.ts";
import { VirtualClock } from "../../src/testing/virtual-clock.ts";
import { saveDag } from "../support/specs.ts";
import { checkCommit } from "./check-commit.ts";
import { checkEnd } from "./check-end.ts";
import { checkRebuilt, checkWritten } from "./check-memory.ts";
import { PARALLELISM } from "./check-start.ts";
import { Dice } from "./dice.ts";
import { drawCommand } from "./draw-command.ts";
import { CONSUMER, drawDag, editDag, FIRST_INTERVAL, HOUR } from "./draw-dag.ts";
import { demand, Ledger, nameOf } from "./ledger.ts";
import { Workers } from "./workers.ts";

const STEPS = 50;
const FAULT = "an injected fault";
const never = () => new Promise<never>(() => {});

export interface SimulationOptions {
  trace?(line: string): void;
  /** Puts a fault between the engine and its world, to show that a checker notices. */
  plant?(options: EngineOptions): Partial<EngineOptions>;
}

/** One life of a scheduler. */
interface Life {
  engine: Engine;
  scope: EngineScope;
  dead: boolean;
  died: Promise<void>;
  die(): void;
}

class Simulation {
  readonly #dice: Dice;
  readonly #store: Store;
  readonly #options: SimulationOptions;
  readonly #clock = new VirtualClock(FIRST_INTERVAL + 2 * HOUR);
  readonly #ledger = new Ledger();
  readonly #workers: Workers;
  readonly #called = new Set<number>();
  /** Commands that were acknowledged, or are in the store's queue. */
  readonly #awaited: string[] = [];
  #spec: DagSpec;
  #life!: Life;
  #faults = true;
  #broken: unknown;

  constructor(seed: number, store: Store, options: SimulationOptions) {
    this.#dice = new Dice(seed);
    this.#store = store;
    this.#options = options;
    this.#workers = new Workers(this.#dice, this.#ledger);
    this.#spec = drawDag(this.#dice);
  }

  async run(): Promise<void> {
    const dice = this.#dice;
    await this.#save(this.#spec);
    await this.#save(CONSUMER);
    this.#restart("all");
    await this.#send({ type: "set_pools", pools: [{ name: "p", slots: 2, description: null }] });
    for (let step = 0; step < STEPS; step++) {
      await dice.weighted<() => unknown>([
        [55, () => this.#workers.step(true) || this.#pass(HOUR / 4)],
        [18, () => this.#send(drawCommand(dice, this.#spec, this.#ledger))],
        [12, () => this.#pass(dice.pick([100, 60_000, HOUR / 2]))],
        [3, () => this.#restart()],
        [3, () => this.#workers.repeat()],
        [2, () => this.#clock.jump(dice.pick([-HOUR, HOUR]))],
        [4, () => this.#save(editDag(dice, this.#spec)).then(() => this.#send({ type: "reload" }))],
        [2, () => this.#compareWithRestart()],
      ])();
      if (dice.chance(0.75)) await this.#settle();
    }
    this.#faults = false;
    await this.#settle();
    if (this.#life.scope !== "all") this.#restart("all");
    await this.#pass(12 * HOUR);
    do {
      while (this.#workers.step(false));
      await this.#settle();
    } while (this.#workers.step(false) || this.#clock.step());
    await this.#compareWithRestart();
    await checkEnd(this.#ledger, this.#store, this.#called, this.#awaited);
  }

  async #save(spec: DagSpec): Promise<void> {
    const listeners = spec.deadlineMs === null ? [] : [["onTaskInstanceFailed" as const, "onDagRunSuccess" as const]];
    this.#ledger.specs.set(await saveDag(this.#store, spec, this.#clock.now(), { listeners }), spec);
    if (spec !== CONSUMER) this.#spec = spec;
    this.#options.trace?.(`code ${JSON.stringify(spec)}`);
  }

  async #send(command: Command): Promise<void> {
    const envelope = { id: `command ${this.#ledger.commands.size}`, actor: "someone", command };
    this.#ledger.commands.set(envelope.id, command);
    this.#options.trace?.(`${envelope.id}: ${JSON.stringify(command)}`);
    const way = this.#dice.pick(["direct", "direct", "stored", "both"]);
    if (way !== "stored") {
      void this.#life.engine.submit(envelope).then((reply) => "result" in reply && this.#awaited.push(envelope.id));
    }
    if (way === "direct") return;
    this.#awaited.push(envelope.id);
    await this.#store.commands.enqueue(envelope, this.#clock.now());
  }

  async #pass(ms: number): Promise<void> {
    const until = this.#clock.now() + ms;
    do await this.#settle();
    while (this.#clock.step(until));
  }

  async #settle(): Promise<void> {
    // A callback that has just ended needs a moment to tell the engine.
    await setImmediate();
    do {
      if (this.#life.dead) this.#restart();
      await Promise.race([this.#life.engine.settled(), this.#life.died]);
      if (this.#broken) throw this.#broken;
    } while (this.#life.dead);
  }

  async #compareWithRestart(): Promise<void> {
    await this.#settle();
    const { memory, hasWork, nextAt } = this.#life.engine.writer;
    if (memory && !hasWork && nextAt > this.#clock.now() && this.#life.scope === "all")
      await checkRebuilt(memory, this.#store);
  }

  #restart(
    scope = this.#faults ? this.#dice.pick<EngineScope>(["all", "all", "all", "all", "watched", "commands"]) : "all",
  ): void {
    this.#options.trace?.(`a scheduler of scope ${scope} starts`);
    this.#life?.die();
    this.#workers.orphan();
    const life = { scope, dead: false } as Life;
    life.died = new Promise((resolve) => {
      life.die = () => {
        life.dead = true;
        resolve();
      };
    });
    const options = this.#engineOptions(life);
    life.engine = new Engine({ ...options, ...this.#options.plant?.(options) });
    this.#life = life;
  }

  #engineOptions(life: Life): EngineOptions {
    const [dice, clock, store, called] = [this.#dice, this.#clock, this.#store, this.#called];
    const guard = (act: () => void) => {
      try {
        if (!life.dead) act();
      } catch (error) {
        this.#broken ??= error;
        life.die();
      }
    };
    const flaky =
      <Args extends unknown[], T>(read: (...args: Args) => Promise<T>) =>
      (...args: Args) => {
        if (life.dead) return never();
        return this.#faults && dice.chance(0.01) ? Promise.reject(new Error(FAULT)) : read(...args);
      };
    return {
      scope: life.scope,
      store: {
        ...store,
        commit: (changes) => (life.dead ? never() : this.#commit(life, changes, guard)),
        onHint: (hint, listener) => store.onHint(hint, () => guard(listener)),
        instances: { ...store.instances, list: flaky(store.instances.list), outputs: flaky(store.instances.outputs) },
        callbacks: { ...store.callbacks, pending: flaky(store.callbacks.pending) },
      },
      clock: {
        now: () => clock.now(),
        monotonic: () => clock.monotonic(),
        after: (ms, callback) => clock.after(ms, () => guard(callback)),
      },
      executor: (name) => this.#workers.executor(name !== "local", guard),
      defaultExecutor: "local",
      async runCallback(callback) {
        if (life.dead) return never();
        called.add(callback.id);
        await new Promise<void>((resolve) => clock.after(dice.pick([0, 5000]), resolve));
        return dice.chance(0.1) ? "it threw" : null;
      },
      parallelism: PARALLELISM,
      limits: { maxMapLength: 100, maxInputBytes: 1_000_000 },
      baseUrl: "",
      pollMs: null,
      random: dice.next,
      onCommit: () => guard(() => checkWritten(life.engine.writer.memory!, this.#ledger)),
      report: (message) => guard(() => demand(false, "trouble", () => message)),
      onTrouble: (message) => guard(() => demand(message?.includes(FAULT) ?? true, "trouble", () => message!)),
    };
  }

  async #commit(life: Life, changes: ChangeSet, guard: (act: () => void) => void): Promise<void> {
    const fault =
      this.#faults &&
      this.#dice.chance(0.06) &&
      this.#dice.pick(["crash before", "crash after", "error before", "error after"]);
    if (this.#options.trace) {
      const runs = changes.runs.map(
        ({ key, state, logicalDate }) => `run ${key} (hour ${(logicalDate - FIRST_INTERVAL) / HOUR}) ${state}`,
      );
      const instances = changes.instances.map((each) => `${nameOf(each)} ${each.state} #${each.tryNumber}`);
      this.#options.trace(
        `  commit${fault ? ` (${fault})` : ""}: ${[...changes.replies.map(({ id }) => id), ...runs, ...instances].join(", ")}`,
      );
    }
    if (!fault || fault.endsWith("after")) {
      guard(() => checkCommit(this.#ledger, changes, life.scope === "all"));
      this.#ledger.apply(changes);
      await this.#store.commit(changes);
    }
    if (fault === "error before" || fault === "error after") throw new Error(FAULT);
    if (fault) life.die();
    if (life.dead) await never();
  }

  stop(): void {
    this.#life?.die();
  }
}

/** Runs one seed to its end. It rejects with the broken promise, and with how to replay it. */
export async function simulateSeed(seed: number, options: SimulationOptions = {}): Promise<void> {
  const store = await openMemoryStore();
  await store.tryLead({ scope: "all", host: "simulation", pid: 1, since: 0 });
  const simulation = new Simulation(seed, store, options);
  try {
    await simulation.run();
  } catch (error: any) {
    error.message = `Seed ${seed}: ${error.message}\nReplay it with: npm run simulate -- --seed ${seed}`;
    throw error;
  } finally {
    simulation.stop();
    await store.close();
  }
}

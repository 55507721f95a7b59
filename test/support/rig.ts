import { setImmediate } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { startEngine } from "../../src/engine/engine.ts";
import type { CallbackRecord } from "../../src/model/callbacks.ts";
import type { Command, CommandResult } from "../../src/model/commands.ts";
import type { EngineHandle, EngineOptions } from "../../src/model/engine.ts";
import { UserError } from "../../src/model/errors.ts";
import type { Executor, ExecutorEvents } from "../../src/model/executor.ts";
import { instanceName } from "../../src/model/runs.ts";
import type { DagSpec } from "../../src/model/spec.ts";
import type { Store } from "../../src/model/store.ts";
import { parseDuration } from "../../src/model/time/duration.ts";
import type { TryOutcome, TryRequest } from "../../src/model/tries.ts";
import { timetableOf } from "../../src/rules/timetable.ts";
import { openMemoryStore } from "../../src/store/open-store.ts";
import { VirtualClock } from "../../src/testing/virtual-clock.ts";
import { ok, type SaveOptions, saveDag, time } from "./specs.ts";

export * from "./specs.ts";

/** What a try does. `hold` leaves it running until the test finishes it, or the engine stops it. */
export type Script = (request: TryRequest) => TryOutcome | "hold" | undefined;

/** The real engine and store, on virtual time, with an executor that the test plays. */
export class Rig {
  readonly clock = new VirtualClock(time("2026-04-01T12:00"));
  readonly store: Store;
  engine!: EngineHandle;
  script: Script = () => undefined;
  /** Which of the tries that could finish does so next. */
  pick = (_count: number) => 0;
  obeysStops = true;
  onCallback = (_callback: CallbackRecord): string | null | Promise<string | null> => null;
  readonly requests: TryRequest[] = [];
  readonly callbacks: CallbackRecord[] = [];
  readonly troubles: (string | null)[] = [];
  readonly stops: string[] = [];
  readonly running = new Map<string, { request: TryRequest; outcome: TryOutcome | "hold" }>();
  #events!: ExecutorEvents;
  #commands = 0;
  #seed = 1;
  #release: (() => Promise<void>) | undefined;
  #crash = () => {};

  constructor(store: Store) {
    this.store = store;
  }

  async define(spec: DagSpec, options?: SaveOptions) {
    await saveDag(this.store, spec, this.clock.now(), options);
    if (this.#release) await this.send({ type: "reload" });
  }

  /** Starts an engine. One that is running dies first, as under SIGKILL, with the tries of its machine. */
  async start(options: Partial<EngineOptions> = {}) {
    await this.kill();
    const lock = await this.store.tryLead({ scope: options.scope ?? "watched", host: "test", pid: 1, since: 0 });
    if (!lock) throw new Error("the lock is held");
    this.#release = () => lock.release();
    let dead = false;
    const store = options.store ?? this.store;
    const engine = startEngine({
      clock: this.clock,
      scope: "watched",
      executor: (name) => this.#executor(name !== "local"),
      defaultExecutor: "local",
      runCallback: async (callback) => {
        this.callbacks.push(callback);
        return this.onCallback(callback);
      },
      parallelism: 32,
      limits: { maxMapLength: 100, maxInputBytes: 1_000_000 },
      baseUrl: "http://ui",
      pollMs: null,
      random: () => {
        this.#seed = (this.#seed * 48271) % 2147483647;
        return this.#seed / 2147483647;
      },
      report: (message) => this.troubles.push(message),
      onTrouble: (message) => dead || this.troubles.push(message),
      ...options,
      store: { ...store, commit: (changes) => (dead ? Promise.reject(new Error("killed")) : store.commit(changes)) },
    });
    this.engine = engine;
    this.#crash = () => {
      dead = true;
    };
    await engine.settled();
    return this;
  }

  async kill() {
    if (!this.#release) return;
    await this.engine.settled();
    this.#crash();
    const stopped = this.engine.interrupt();
    for (let done = false; !done; done || this.clock.step()) done = await this.#resolves(stopped);
    await this.#release();
    this.#release = undefined;
  }

  async #resolves(promise: Promise<unknown>) {
    await this.engine.settled();
    return Promise.race([promise.then(() => true), setImmediate(false)]);
  }

  #executor(remote: boolean): Executor {
    const own = new Set<string>();
    return {
      outlivesScheduler: remote,
      connect: (events) => {
        this.#events = events;
      },
      start: (request) => {
        own.add(request.token);
        this.requests.push(request);
        this.running.set(request.token, { request, outcome: this.script(request) ?? ok() });
        this.#events.started(request.token);
      },
      adopt: (token) => void own.add(token),
      stop: (token) => {
        const live = this.running.get(token);
        if (!live) return;
        this.stops.push(instanceName(live.request));
        if (this.obeysStops) this.report(token, { kind: "stopped", started: true });
      },
      acknowledge() {},
      close: async () => {
        if (!remote) for (const token of own) this.running.delete(token);
      },
    };
  }

  report(token: string, outcome: TryOutcome) {
    this.running.delete(token);
    this.#events.finished({ token, outcome });
  }

  /** Ends a held try, and lets all that follows happen. */
  async finish(name: string, outcome: TryOutcome = ok()) {
    const live = [...this.running.values()].find(({ request }) => instanceName(request) === name);
    if (!live) throw new Error(`${name} is not running; ${this.live()} are`);
    this.report(live.request.token, outcome);
    await this.flow();
  }

  live = () => Array.from(this.running.values(), ({ request }) => instanceName(request));
  ran = () => this.requests.map(instanceName);
  fired = () =>
    this.callbacks.map(
      ({ target, facts }) => `${target.kind === "dag" ? "run" : (facts.taskId ?? "run")} ${target.event}`,
    );

  /** Does all that needs no time to pass, a try at a time. */
  async flow() {
    for (;;) {
      await this.engine.settled();
      const callbacks = this.callbacks.length;
      await setImmediate();
      await this.engine.settled();
      const ready = [...this.running.values()].filter(({ outcome }) => outcome !== "hold");
      const next = ready.length === 0 ? undefined : ready[this.pick(ready.length)];
      if (next) this.report(next.request.token, next.outcome as TryOutcome);
      else if (callbacks === this.callbacks.length) return;
    }
  }

  async pass(duration: string) {
    const until = this.clock.now() + parseDuration(duration);
    do await this.flow();
    while (this.clock.step(until));
  }

  async send<C extends Command>(command: C): Promise<CommandResult<C["type"]>> {
    const reply = await this.engine.submit({ id: `command-${++this.#commands}`, actor: "tester", command });
    if ("error" in reply) throw new UserError(reply.error.message);
    return reply.result as CommandResult<C["type"]>;
  }

  async do<C extends Command>(command: C) {
    const result = await this.send(command);
    await this.flow();
    return result;
  }

  async create(dates: string[], dagId = "d") {
    const dag = await this.store.catalog.dag(dagId);
    const timetable = timetableOf((await this.store.catalog.version(dag!.version))!.spec);
    const runs = dates.map((date) => ({ tick: timetable.at(time(date)), side: false }));
    return this.send({ type: "create_runs", dagId, runs, conf: null, watch: true });
  }

  /** Makes the runs of these dates, and lets them go as far as they can. */
  async run(dates = ["2026-03-09"], dagId = "d") {
    const made = await this.create(dates, dagId);
    await this.flow();
    return made;
  }

  clear(tasks: string[], more: Partial<Command<"clear">> = {}) {
    return this.do({ type: "clear", dagId: "d", tasks: tasks.map((taskId) => ({ taskId })), ...more });
  }

  mark(taskId: string, state: Command<"mark_tasks">["state"], more: Partial<Command<"mark_tasks">> = {}) {
    return this.do({ type: "mark_tasks", dagId: "d", tasks: [{ taskId }], state, ...more });
  }

  runs = (dagId = "d") => this.store.runs.list({ dagId });
  runStates = async (dagId = "d") => (await this.runs(dagId)).map(({ state }) => state);

  /** The stored instances of the nth run, by name. */
  async instances(nth = 0, dagId = "d") {
    const instances = await this.store.instances.list({ runKeys: [(await this.runs(dagId))[nth]!.key] });
    return Object.fromEntries(instances.map((instance) => [instanceName(instance), instance]));
  }

  async states(nth = 0, dagId = "d") {
    return Object.fromEntries(
      Object.entries(await this.instances(nth, dagId)).map(([name, { state }]) => [name, state]),
    );
  }
}

/** Within a test. It is closed when the test ends. */
export async function openRig(spec: DagSpec, script?: Script, options?: Partial<EngineOptions>) {
  const rig = new Rig(await openMemoryStore());
  onTestFinished(async () => {
    rig.obeysStops = true;
    await rig.kill();
    await rig.store.close();
  });
  if (script) rig.script = script;
  await rig.define(spec);
  return rig.start(options);
}

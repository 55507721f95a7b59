import { setImmediate } from "node:timers";
import { startEngine } from "../engine/engine.ts";
import type { CallbackRecord } from "../model/callbacks.ts";
import type { DagVersion } from "../model/catalog.ts";
import type { Command, CommandResult, CommandType, RunRequest } from "../model/commands.ts";
import { DEFAULT_POOL } from "../model/defaults.ts";
import type { EngineHandle, EngineOptions } from "../model/engine.ts";
import { UserError } from "../model/errors.ts";
import type { Limits } from "../model/limits.ts";
import { type InstanceRecord, instanceName, type TryKey, type TryRecord } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import { isFinal } from "../model/states.ts";
import type { Store } from "../model/store.ts";
import type { TaskServices } from "../model/task-services.ts";
import { acceptConf } from "../operations/conf.ts";
import type { Context } from "../operations/context.ts";
import { taskServices } from "../operations/task-services.ts";
import { checkConf } from "../runner/check-conf.ts";
import { subjectOf } from "../runner/execute-callback.ts";
import type { LoadedFile } from "../runner/loaded-file.ts";
import { OwnProcess } from "./own-process.ts";
import type { Director } from "./script.ts";
import { standIns } from "./stand-ins.ts";
import type { FiredCallback, TriggeredRun } from "./types.ts";
import { VirtualClock } from "./virtual-clock.ts";

/** `RescheduleTask` has no limit of its own, and virtual time never runs out. */
const MOST_RESCHEDULES = 1000;

export interface SimulationOptions {
  /** In memory, with the DAG in its catalog. */
  store: Store;
  loaded: LoadedFile;
  version: DagVersion;
  limits: Limits;
  parallelism: number;
  pools: Record<string, number>;
  direct: Director;
  callsBack: boolean;
  /** Answers what tasks ask of the world outside the simulation. */
  outside: Partial<TaskServices>;
  write(key: TryKey, text: string): void;
  onCommit?: EngineOptions["onCommit"];
  onCallback?(callback: CallbackRecord, fired: FiredCallback): void;
  /** Awaited before the clock moves on to a time. */
  pace?(now: number, to: number): Promise<void>;
}

/** The real engine and runner, in this process, on a clock that jumps to whatever is due next. */
export class Simulation {
  readonly context: Context;
  readonly fired: [runKey: number, FiredCallback][] = [];
  readonly triggered: [runKey: number, TriggeredRun][] = [];
  readonly earlierTries: TryRecord[] = [];
  readonly #options: SimulationOptions;
  readonly #clock: VirtualClock;
  readonly #process: OwnProcess;
  readonly #engine: EngineHandle;
  #trouble: Error | undefined;

  constructor(options: SimulationOptions, now: number) {
    const { store, loaded, limits, version } = options;
    const clock = new VirtualClock(now);
    this.#options = options;
    this.#clock = clock;
    this.context = {
      store,
      clock,
      limits,
      actor: "the test",
      env: {},
      send: (command) => this.#send(command),
      checkConf: ({ spec }, conf) => checkConf(loaded, spec.id, conf),
      until: () => this.rest(),
    };
    const own = taskServices(() => this.context);
    this.#process = new OwnProcess({
      ...options,
      clock,
      dagrunTimeoutMs: version.spec.dagrunTimeoutMs,
      services: standIns(version.spec.id, own, options.outside, this.triggered),
    });
    let seed = 1;
    this.#engine = startEngine({
      store,
      clock,
      limits,
      scope: "watched",
      parallelism: options.parallelism,
      executor: () => this.#process,
      defaultExecutor: "local",
      runCallback: (callback) => this.#callBack(callback),
      baseUrl: "http://localhost:8080",
      pollMs: null,
      random() {
        seed = (seed * 48_271) % 2_147_483_647;
        return seed / 2_147_483_647;
      },
      onCommit: (changes, transitions) => {
        for (const record of changes.tries) this.earlierTries.push({ ...record });
        for (const instance of changes.instances) this.#refuseIfEndless(instance);
        options.onCommit?.(changes, transitions);
      },
      report: (message) => {
        this.#trouble ??= new Error(message);
      },
      onTrouble: (message) => {
        if (message !== null) this.#trouble ??= new Error(message);
      },
    });
  }

  /** Makes the runs, and sees them as far as they go. */
  async run(runs: RunRequest[], given: JsonObject | undefined): Promise<void> {
    const { version, pools } = this.#options;
    const conf = await acceptConf(this.context, version, given);
    const names = new Set([DEFAULT_POOL, ...version.spec.tasks.map(({ pool }) => pool)]);
    const slots = new Map(Object.entries(pools));
    await this.#send({
      type: "set_pools",
      pools: [...names].map((name) => ({ name, slots: slots.get(name) ?? -1, description: null })),
    });
    await this.#send({ type: "create_runs", dagId: version.spec.id, runs, conf, watch: true });
    await this.rest();
  }

  /** Resolves when nothing is left to happen, at any time. */
  async rest(): Promise<void> {
    for (;;) {
      // What user code has just finished reaches the engine through a few promises.
      await new Promise((resolve) => setImmediate(resolve));
      await this.#engine.settled();
      const failure = this.#process.mistake ?? this.#trouble;
      if (failure !== undefined) throw failure;
      if (await this.#process.quiet()) continue;
      const { nextAt } = this.#clock;
      if (nextAt === Infinity) return;
      await this.#options.pace?.(this.#clock.now(), nextAt);
      this.#clock.step();
    }
  }

  #refuseIfEndless(instance: InstanceRecord): void {
    const { state, reason, ledger } = instance;
    const isSensor = ledger?.firstPokeAt !== undefined;
    if (isSensor || (ledger?.reschedules ?? 0) < MOST_RESCHEDULES || isFinal(state)) return;
    const times = `was rescheduled ${MOST_RESCHEDULES} times in one try, so the simulation gave up`;
    this.#trouble ??= new UserError(`${instanceName(instance)} ${times}. ${reason ?? ""}`.trim());
    void this.#engine.drain();
  }

  async #send<T extends CommandType>(command: Command<T> & { type: T }): Promise<CommandResult<T>> {
    const { actor } = this.context;
    const reply = await this.#engine.submit({ id: crypto.randomUUID(), actor, command: command as Command });
    if ("result" in reply) return reply.result as CommandResult<T>;
    throw new UserError(reply.error.message);
  }

  /** One that throws is not tried again: it would only throw again. */
  async #callBack(callback: CallbackRecord): Promise<null> {
    const { runKey, target, facts } = callback;
    const { state, reason, taskId, mapIndex, tryNumber } = facts;
    const about = { event: target.event, subject: subjectOf(target), state, reason, taskId, mapIndex, tryNumber };
    const fired: FiredCallback = { ...about, notifiers: [], threw: null };
    this.fired.push([runKey, fired]);
    fired.threw = await this.#process.callBack(callback, this.#options.callsBack, (name) => fired.notifiers.push(name));
    this.#options.onCallback?.(callback, fired);
    return null;
  }
}

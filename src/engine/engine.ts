import { setImmediate } from "node:timers";
import type { CommandEnvelope, CommandReply } from "../model/commands.ts";
import type { EngineHandle, EngineOptions } from "../model/engine.ts";
import { messageOf } from "../model/errors.ts";
import { DeposedError } from "../model/store.ts";
import { Writer } from "./writer.ts";

type Why = Awaited<EngineHandle["stopped"]>;

const DEFAULT_POLL_MS = 500;
const FIRST_BACKOFF_MS = 50;
const LONGEST_BACKOFF_MS = 5000;

/** Decides when the writer takes a turn: on an event, at a timer, or after a failure. In between, it costs nothing. */
export class Engine implements EngineHandle {
  readonly stopped: Promise<Why>;
  readonly writer: Writer;
  readonly #options: EngineOptions;
  readonly #stopHints: () => void;
  #resolveStopped: (why: Why) => void = () => {};
  #phase: "resting" | "turning" | "backing_off" | "stopped" = "resting";
  #failures = 0;
  #interrupted = false;
  #alarm: { at: number; cancel(): void } | undefined;
  #cancelPoll: (() => void) | undefined;
  readonly #awaitingSettled: (() => void)[] = [];
  readonly #awaitingIdle: (() => void)[] = [];

  constructor(options: EngineOptions) {
    this.#options = options;
    this.writer = new Writer(options, () => this.#wake());
    this.stopped = new Promise((resolve) => {
      this.#resolveStopped = resolve;
    });
    this.#stopHints = options.store.onHint("commands", () => this.#lookForCommands());
    this.#poll();
  }

  submit(envelope: CommandEnvelope): Promise<CommandReply> {
    if (this.#phase === "stopped") return Promise.reject(new Error("The engine has stopped."));
    this.#wake();
    return this.writer.commands.submit(envelope);
  }

  idle(): Promise<void> {
    return this.#wait(this.#awaitingIdle);
  }

  settled(): Promise<void> {
    return this.#wait(this.#awaitingSettled);
  }

  async drain(): Promise<void> {
    this.writer.scope.leaving ??= "asked";
    this.writer.dispatcher.startsDue = true;
    this.#wake();
    await this.stopped;
  }

  interrupt(): Promise<void> {
    this.#interrupted = true;
    this.#stopLocalTries();
    return this.drain();
  }

  #stopLocalTries(): void {
    const { dispatcher } = this.writer;
    for (const { token } of dispatcher.local()) dispatcher.stop(token, "Millrace is stopping");
  }

  #wait(waiters: (() => void)[]): Promise<void> {
    return new Promise((resolve) => {
      waiters.push(resolve);
      if (this.#phase !== "turning") this.#answerWaiters();
    });
  }

  #answerWaiters(): void {
    for (const resolve of this.#awaitingSettled.splice(0)) resolve();
    const idle = this.#phase === "stopped" || (this.#phase === "resting" && !this.writer.busy);
    if (idle) for (const resolve of this.#awaitingIdle.splice(0)) resolve();
  }

  #lookForCommands(): void {
    this.writer.commands.hint();
    this.#wake();
  }

  #poll(): void {
    const { clock, pollMs = DEFAULT_POLL_MS } = this.#options;
    if (pollMs !== null) this.#cancelPoll = clock.after(pollMs, () => this.#poll());
    // The wall clock may have jumped, so the alarm is set anew after this turn.
    if (this.#alarm !== undefined) this.#alarm.at = Number.NaN;
    this.#lookForCommands();
  }

  /** The turn waits for the event loop to come round, which is what gathers results into one commit. */
  #wake(): void {
    if (this.#phase !== "resting") return;
    this.#phase = "turning";
    setImmediate(() => void this.#turn());
  }

  async #turn(): Promise<void> {
    let committed: boolean;
    try {
      committed = await this.writer.takeTurn();
    } catch (error) {
      return this.#backOff(error);
    }
    // A recovery may only read, with the write that failed still to come.
    if (this.#failures > 0 && (committed || !this.writer.hasWork)) {
      this.#failures = 0;
      this.#options.onTrouble?.(null);
    }
    this.#phase = "resting";
    const { scope, dispatcher, outbox, hasWork, nextAt } = this.writer;
    if (scope.leaving !== undefined) {
      // A try may have been on its way out when the interrupt came.
      if (this.#interrupted) this.#stopLocalTries();
      const done = dispatcher.local().length === 0 && (this.#interrupted || !outbox.delivering);
      if (done) return this.#stop(scope.leaving);
    }
    if (hasWork || nextAt <= this.#options.clock.now()) return this.#wake();
    this.#setAlarm(nextAt, nextAt - this.#options.clock.now());
    this.#answerWaiters();
  }

  #setAlarm(at: number, delayMs: number): void {
    if (this.#alarm?.at === at) return;
    this.#alarm?.cancel();
    this.#alarm = undefined;
    if (at === Infinity) return;
    const cancel = this.#options.clock.after(delayMs, () => {
      this.#alarm = undefined;
      if (this.#phase === "backing_off") this.#phase = "resting";
      this.#wake();
    });
    this.#alarm = { at, cancel };
  }

  async #backOff(error: unknown): Promise<void> {
    if (error instanceof DeposedError) return this.#stop("deposed");
    const { scope, dispatcher, outbox } = this.writer;
    this.#options.onTrouble?.(`No task starts until the state can be saved again: ${messageOf(error)}`);
    // A drain holds on for as long as it has a result to save.
    const nothingToSave = dispatcher.local().length === 0 && !outbox.delivering;
    if (scope.leaving !== undefined && (this.#interrupted || nothingToSave)) return this.#stop(scope.leaving);
    this.#phase = "backing_off";
    this.#setAlarm(Number.NaN, Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** this.#failures++));
    this.#answerWaiters();
  }

  async #stop(why: Why): Promise<void> {
    this.#phase = "stopped";
    this.#alarm?.cancel();
    this.#cancelPoll?.();
    this.#stopHints();
    this.writer.commands.close();
    await this.writer.dispatcher.close();
    this.#answerWaiters();
    this.#resolveStopped(why);
  }
}

export function startEngine(options: EngineOptions): EngineHandle {
  return new Engine(options);
}

import { hostname } from "node:os";
import { setImmediate } from "node:timers/promises";
import type { CommandEnvelope, CommandReply } from "../model/commands.ts";
import type { EngineHandle, EngineScope } from "../model/engine.ts";
import { UserError } from "../model/errors.ts";
import type { Store } from "../model/store.ts";
import { lookUntil, type Source } from "./look-until.ts";

/** How often a client looks for its reply, and tries the lock. */
export const CLIENT_POLL_MS = 100;
/** After a hand-over: ample time for the scheduler that asked to take the lock. */
const STAY_OFF_MS = 3000;
/** A host that runs no tries gives the lock up this long after its last command, for those that do. */
const LINGER_MS = 100;

/** One spell of holding the lock. */
export interface Term {
  engine: EngineHandle;
  /** Resolves once the lock is free again. */
  ended: EngineHandle["stopped"];
  /** True once the engine has done all that it can, or false if it stops first. */
  idle(): Promise<boolean>;
}

export interface HostOptions {
  store: Store;
  scope: EngineScope;
  dagsFolder: string;
  parallelism: number;
  startEngine(): Promise<EngineHandle>;
  commits: Source;
}

/** Gets commands to the one engine: this process's own if the lock is free, or else whichever holds it. */
export class Host {
  readonly #options: HostOptions;
  #term: Term | undefined;
  #taking: Promise<Term | undefined> | undefined;
  /** In monotonic time. */
  #staysOffUntil = 0;
  #retired = false;
  #sending = 0;
  #linger: NodeJS.Timeout | undefined;

  constructor(options: HostOptions) {
    this.#options = options;
  }

  /** Undefined while this process does not lead. */
  get term(): Term | undefined {
    return this.#term;
  }

  /** Takes the lock and starts an engine, unless it has one or another process does. */
  async lead(): Promise<Term | undefined> {
    if (this.#term !== undefined || this.#retired || performance.now() < this.#staysOffUntil) return this.#term;
    this.#taking ??= this.#take().finally(() => {
      this.#taking = undefined;
    });
    return this.#taking;
  }

  async #take(): Promise<Term | undefined> {
    const { store, scope, dagsFolder, parallelism, startEngine } = this.#options;
    const lock = await store.tryLead({
      scope,
      host: hostname(),
      pid: process.pid,
      since: Date.now(),
      dagsFolder,
      parallelism,
    });
    if (lock === undefined) return undefined;
    const engine = await startEngine().catch(async (error) => {
      await lock.release();
      throw error;
    });
    // The next leader counts this one's tries as lost, so they must not run on until a commit is refused.
    void lock.lost.then(() => engine.interrupt());
    const ended = engine.stopped.then(async (why) => {
      if (why === "handed_over") this.#staysOffUntil = performance.now() + STAY_OFF_MS;
      await lock.release();
      this.#term = undefined;
      return why;
    });
    // An engine that stops also calls itself idle, in the same turn of the event loop.
    const idle = (): Promise<boolean> =>
      Promise.race([engine.idle().then(() => setImmediate(true)), engine.stopped.then(() => false)]);
    this.#term = { engine, ended, idle };
    return this.#term;
  }

  /** Resolves when the command is committed. Its id makes it harmless that two leaders may see it. */
  async send(envelope: CommandEnvelope): Promise<CommandReply> {
    clearTimeout(this.#linger);
    this.#sending++;
    try {
      return await this.#deliver(envelope);
    } finally {
      if (--this.#sending === 0 && this.#options.scope === "commands") {
        this.#linger = setTimeout(() => void this.#term?.engine.drain(), LINGER_MS).unref();
      }
    }
  }

  async #deliver(envelope: CommandEnvelope): Promise<CommandReply> {
    const { store, commits } = this.#options;
    // An engine that stops before it answers leaves the command to the queue.
    const direct = await (await this.lead())?.engine.submit(envelope).catch(() => undefined);
    if (direct !== undefined) return direct;
    await store.commands.enqueue(envelope, Date.now());
    const look = async (): Promise<CommandReply | undefined> => {
      const reply = await store.commands.reply(envelope.id);
      if (reply !== undefined || (await this.lead()) !== undefined || !this.#retired) return reply;
      throw new UserError("Millrace is stopping. The next scheduler or command will carry this out.", "conflict");
    };
    const sources: Source[] = [commits, (wake) => store.onHint("replies", wake)];
    return lookUntil(look, { sources, pollMs: CLIENT_POLL_MS });
  }

  /** Hands a command to the engine, if one is running, without waiting. For news that a later engine reads anyway. */
  async tell(envelope: CommandEnvelope): Promise<void> {
    const { store } = this.#options;
    if (this.#term !== undefined) await this.#term.engine.submit(envelope).catch(() => undefined);
    else if ((await store.leader()) !== undefined) await store.commands.enqueue(envelope, Date.now());
  }

  /** Stops the engine, if this process has one, and never takes the lock again. An interrupt may follow a drain. */
  async retire(how: "drain" | "interrupt"): Promise<void> {
    this.#retired = true;
    const term = this.#term ?? (await this.#taking?.catch(() => undefined));
    await term?.engine[how]();
    await term?.ended;
  }
}

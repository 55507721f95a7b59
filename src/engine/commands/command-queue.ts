import type { CommandEnvelope, CommandReply } from "../../model/commands.ts";
import type { Store } from "../../model/store.ts";
import type { Memory } from "../memory.ts";
import { carryOut } from "./carry-out.ts";

interface Pending {
  readonly envelope: CommandEnvelope;
  /** Null for a command from the store, whose sender reads the reply there. */
  readonly sender: { resolve(reply: CommandReply): void; reject(error: Error): void } | null;
  /** Why each turn that it was part of failed. */
  readonly failures: string[];
}

const PAGE = 32;
/** A command that keeps failing its turn must not stop all other work. */
const MOST_FAILURES = 3;

/** Commands from this process and from the store. Each stays first in line until its reply is committed. */
export class CommandQueue {
  readonly #store: Store;
  readonly #pending: Pending[] = [];
  #unread = true;
  #inTurn: Pending | undefined;
  #reply: CommandReply | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  get hasWork(): boolean {
    return this.#unread || this.#pending.length > 0;
  }

  /** The store may hold commands. */
  hint(): void {
    this.#unread = true;
  }

  submit(envelope: CommandEnvelope): Promise<CommandReply> {
    return new Promise((resolve, reject) =>
      this.#pending.push({ envelope, sender: { resolve, reject }, failures: [] }),
    );
  }

  /** Carries out the first command, if there is one. */
  async carryOutNext(memory: Memory): Promise<boolean> {
    if (this.#unread) await this.#read();
    const [next] = this.#pending;
    if (next === undefined) return false;
    const { envelope, failures } = next;
    // It may have been sent twice, or be in a commit that seemed to fail.
    this.#reply = await this.#store.commands.reply(envelope.id);
    this.#inTurn = next;
    if (this.#reply !== undefined) return true;
    if (failures.length < MOST_FAILURES) {
      this.#reply = await carryOut(memory, envelope);
    } else {
      this.#reply = { error: { code: "internal", message: `Nothing was changed: ${failures.at(-1)}` } };
      // The store may be taking no writes, and a sender in this process needs none to hear this.
      next.sender?.resolve(this.#reply);
    }
    memory.turn.changes.replies.push({ id: envelope.id, reply: this.#reply, at: memory.now });
    return true;
  }

  committed(): void {
    if (this.#inTurn !== undefined && this.#reply !== undefined) this.#pending.shift()?.sender?.resolve(this.#reply);
    this.#inTurn = undefined;
  }

  failed(why: string): void {
    this.#inTurn?.failures.push(why);
    this.#inTurn = undefined;
  }

  close(): void {
    for (const { sender } of this.#pending.splice(0)) sender?.reject(new Error("The engine has stopped."));
  }

  async #read(): Promise<void> {
    if (this.#pending.some(({ sender }) => sender === null)) return;
    // Cleared first, so that a hint that comes during the read is not lost.
    this.#unread = false;
    const stored = await this.#store.commands.pending(PAGE).catch((error) => {
      this.#unread = true;
      throw error;
    });
    if (stored.length === PAGE) this.#unread = true;
    for (const envelope of stored) this.#pending.push({ envelope, sender: null, failures: [] });
  }
}

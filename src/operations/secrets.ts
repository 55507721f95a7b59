import { UserError } from "../model/errors.ts";
import type { ConnectionRecord, VariableRecord } from "../model/records.ts";
import type { SecretStore } from "../model/store.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { audit } from "./audit.ts";
import { parseConnection } from "./connection-formats.ts";
import type { Context } from "./context.ts";

/** What to do with a record whose key is taken. */
export type OnExisting = "overwrite" | "skip" | "fail";

interface SecretKind<T> {
  noun: "variable" | "connection";
  /** The middle of its environment variables' names. */
  infix: "VAR" | "CONN";
  store(context: Context): SecretStore<T>;
  keyOf(record: T): string;
  fromEnvironment(key: string, text: string): T;
}

/** The verbs that variables and connections share. The audit log gets their keys, and never their values. */
class Secrets<T> {
  readonly #kind: SecretKind<T>;

  constructor(kind: SecretKind<T>) {
    this.#kind = kind;
  }

  /** The environment variable that takes the place of a stored record, if one is set. */
  overriddenBy({ env }: Context, key: string): string | undefined {
    const names = ["MILLRACE", "AIRFLOW"].map((prefix) => `${prefix}_${this.#kind.infix}_${key.toUpperCase()}`);
    return names.find((name) => env[name] !== undefined);
  }

  /** As a task sees it: from the environment, or else from the store. */
  async lookUp(context: Context, key: string): Promise<T | undefined> {
    const name = this.overriddenBy(context, key);
    if (name === undefined) return this.#kind.store(context).get(key);
    return this.#kind.fromEnvironment(key, context.env[name] ?? "");
  }

  /** The stored ones, by key. */
  list(context: Context): Promise<T[]> {
    return this.#kind.store(context).list();
  }

  /** A stored one. */
  async find(context: Context, key: string): Promise<T> {
    const record = await this.#kind.store(context).get(key);
    if (record === undefined) throw await this.#unknown(context, key);
    return record;
  }

  /** All or none. Returns the keys that it skipped. */
  async put(context: Context, records: T[], onExisting: OnExisting): Promise<string[]> {
    const { noun, keyOf, store } = this.#kind;
    const taken = new Set<string>();
    for (const key of records.map(keyOf)) {
      if (!/^\P{Cc}{1,250}$/u.test(key) || key !== key.trim()) {
        throw new UserError(
          `${JSON.stringify(key)} cannot name a ${noun}. Use 1 to 250 printable characters, with no space at either end.`,
        );
      }
      if (onExisting !== "overwrite" && (await store(context).get(key)) !== undefined) taken.add(key);
    }
    if (onExisting === "fail" && taken.size > 0) {
      const keys = [...taken].map((key) => `"${key}"`).join(", ");
      throw new UserError(`There is already a ${noun} ${keys}, so nothing was changed.`, "conflict");
    }
    const fresh = records.filter((record) => !taken.has(keyOf(record)));
    await store(context).put(fresh);
    if (fresh.length > 0) await audit(context, `set_${noun}`, { keys: fresh.map(keyOf) });
    return [...taken];
  }

  async remove(context: Context, key: string): Promise<void> {
    if (!(await this.#kind.store(context).remove(key))) throw await this.#unknown(context, key);
    await audit(context, `delete_${this.#kind.noun}`, { keys: [key] });
  }

  async #unknown(context: Context, key: string): Promise<UserError> {
    const known = (await this.list(context)).map(this.#kind.keyOf);
    return new UserError(
      `There is no ${this.#kind.noun} ${JSON.stringify(key)}.${didYouMean(key, known)}`,
      "not_found",
    );
  }
}

export const variables = new Secrets<VariableRecord>({
  noun: "variable",
  infix: "VAR",
  store: ({ store }) => store.variables,
  keyOf: ({ key }) => key,
  fromEnvironment: (key, value) => ({ key, value, description: null }),
});

export const connections = new Secrets<ConnectionRecord>({
  noun: "connection",
  infix: "CONN",
  store: ({ store }) => store.connections,
  keyOf: ({ connId }) => connId,
  fromEnvironment: parseConnection,
});
